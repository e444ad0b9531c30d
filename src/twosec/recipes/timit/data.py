"""From a TIMIT tree to data directories."""

import itertools
from pathlib import Path

from twosec.errors import UserError
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance, file_source
from twosec.io.formats.ctm import PHONES, write_ctm
from twosec.io.output import OutputDir
from twosec.io.tables import write_skipped
from twosec.io.text import NOTES, write_lines
from twosec.pipeline.features import skipped_remark
from twosec.recipes.timit.corpus import Sentence, find_sentences, read_phn
from twosec.recipes.timit.selection import TEST_SENTENCES, TimitSelection, choose_speakers, split_sentences


def prepare_timit(
    corpus: Path, selection: TimitSelection, out: OutputDir, train_dir: OutputDir, test_dir: OutputDir
) -> str:
    """Write all the chosen sentences, with their phones, and the training and test parts of them."""
    found = find_sentences(corpus)
    skipped = {
        sentence.id: f"it has no {'.phn' if sentence.audio else 'audio'} file"
        for sentence in found
        if not (sentence.audio and sentence.labels)
    }
    train: list[Sentence] = []
    test: list[Sentence] = []
    for _, spoken in itertools.groupby(
        (sentence for sentence in found if sentence.id not in skipped), lambda sentence: sentence.speaker
    ):
        speaker_train, speaker_test = split_sentences(list(spoken))
        if speaker_train and len(speaker_test) == TEST_SENTENCES:
            train, test = train + speaker_train, test + speaker_test
        else:
            skipped |= {
                sentence.id: "its speaker has too few sentences" for sentence in speaker_train + speaker_test
            }
    if not train:
        key, reason = min(skipped.items())
        raise UserError(f"no sentence in {corpus} can be used; for example {key}: {reason}")
    speakers, notes = choose_speakers(train, selection)
    train, test = ([sentence for sentence in part if sentence.speaker in speakers] for part in (train, test))
    for sentences, folder in ((train + test, out), (train, train_dir), (test, test_dir)):
        utterances = [
            Utterance(sentence.id, sentence.speaker, file_source(sentence.audio))
            for sentence in sentences
            if sentence.audio
        ]
        DataDir(utterances, {speaker: speaker[0] for speaker in speakers}).write(folder.path)
    write_ctm(
        out.path / PHONES,
        {sentence.id: read_phn(sentence.labels) for sentence in train + test if sentence.labels},
    )
    write_lines(out.path / NOTES, notes)
    write_skipped(out.path, skipped)
    made = f"{len(speakers)} speakers, {len(train)} sentences to train and {len(test)} to test"
    return "\n  ".join([made + skipped_remark(skipped, out), *notes])
