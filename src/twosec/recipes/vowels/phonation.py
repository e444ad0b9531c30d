"""A user's folder of vowels in several types of phonation."""

import re
from pathlib import Path

from twosec.errors import UserError
from twosec.io.audio import audio_files
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance, file_source
from twosec.io.tables import speaker_id, utterance_id

PHONATION_TABLE = "utt2phonation"
# By the word in a path.
PHONATIONS = {name: name for name in ("breathy", "modal", "pressed", "flow", "creaky")} | {
    "normal": "modal",
    "neutral": "modal",
    "tense": "pressed",
}
_LAYOUT = "as in SPEAKER/breathy/a.wav or SPEAKER/a_breathy.wav"


def read_phonation_corpus(folder: Path) -> DataDir:
    """The recordings, with the table utt2phonation."""
    utterances, phonations = [], {}
    for path in audio_files(folder):
        speaker, *rest = path.relative_to(folder).with_suffix("").parts
        name = "-".join(rest)
        named = {PHONATIONS[word] for word in re.findall("[a-z]+", name.lower()) if word in PHONATIONS}
        if len(named) != 1:
            raise UserError(
                f"{path} must name one of {', '.join(PHONATIONS)} below its speaker's folder, {_LAYOUT}"
            )
        utterances.append(Utterance(utterance_id(speaker, name), speaker_id(speaker), file_source(path)))
        phonations[utterances[-1].id] = named.pop()

    speakers: dict[str, set[str]] = {}
    for utterance in utterances:
        speakers.setdefault(phonations[utterance.id], set()).add(utterance.speaker)
    if len(speakers) < 2:
        raise UserError(f"{folder} needs two types of phonation or more, {_LAYOUT}")
    for phonation in (phonation for phonation in speakers if len(speakers[phonation]) < 2):
        raise UserError(
            f"only one speaker in {folder} has {phonation} vowels; each is tested on what the others teach, "
            "so add another's, or move these away"
        )
    return DataDir(utterances, {}, {PHONATION_TABLE: phonations})
