"""From a TIMIT tree to data directories."""

import itertools
from collections.abc import Sequence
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
from twosec.recipes.timit.selection import (
    TEST_SENTENCES,
    TimitSelection,
    choose_spare_speakers,
    choose_speakers,
    split_sentences,
)


def prepare_timit(
    corpus: Path,
    selection: TimitSelection,
    out: OutputDir,
    train_dir: OutputDir,
    test_dir: OutputDir,
    spare_dir: OutputDir | None = None,
) -> str:
    """Write all the chosen sentences, with their phones, and the training and test parts of them.

    `spare_dir` gets other speakers for a UBM, if the corpus has enough.
    """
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
    if spare_dir and (spare := choose_spare_speakers(train, speakers, selection.seed)):
        _write_sentences(train + test, spare, spare_dir.path, with_phones=True)
    _write_sentences(train + test, speakers, out.path, with_phones=True)
    train_data = _write_sentences(train, speakers, train_dir.path)
    test_data = _write_sentences(test, speakers, test_dir.path)
    write_lines(out.path / NOTES, notes)
    write_skipped(out.path, skipped)
    made = f"{len(speakers)} speakers, {len(train_data)} sentences to train and {len(test_data)} to test"
    return "\n  ".join([made + skipped_remark(skipped, out), *notes])


def _write_sentences(
    sentences: Sequence[Sentence], speakers: Sequence[str], folder: Path, with_phones: bool = False
) -> DataDir:
    chosen = [sentence for sentence in sentences if sentence.speaker in speakers]
    utterances = [
        Utterance(sentence.id, sentence.speaker, file_source(sentence.audio))
        for sentence in chosen
        if sentence.audio
    ]
    data = DataDir(utterances, {speaker: speaker[0] for speaker in speakers})
    data.write(folder)
    if with_phones:
        write_ctm(
            folder / PHONES,
            {sentence.id: read_phn(sentence.labels) for sentence in chosen if sentence.labels},
        )
    return data
