"""From a TIMIT tree to data directories, and from their phone labels to spans."""

import itertools
from dataclasses import replace
from pathlib import Path

from twosec.corpora.phone_classes import PARTS, SILENCES, PhoneSelection, select_phones
from twosec.errors import UserError
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance, file_source
from twosec.io.datadir_reader import read_data_dir
from twosec.io.formats.ctm import PHONES, read_ctm, write_ctm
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
        one.id: f"it has no {'.phn' if one.audio else 'audio'} file"
        for one in found
        if not (one.audio and one.labels)
    }
    train: list[Sentence] = []
    test: list[Sentence] = []
    for _, own in itertools.groupby((one for one in found if one.id not in skipped), lambda one: one.speaker):
        own_train, own_test = split_sentences(list(own))
        if own_train and len(own_test) == TEST_SENTENCES:
            train, test = train + own_train, test + own_test
        else:
            skipped |= {one.id: "its speaker has too few sentences" for one in own_train + own_test}
    if not train:
        key, reason = min(skipped.items())
        raise UserError(f"no sentence in {corpus} can be used; for example {key}: {reason}")
    speakers, notes = choose_speakers(train, selection)
    train, test = ([one for one in part if one.speaker in speakers] for part in (train, test))
    for sentences, folder in ((train + test, out), (train, train_dir), (test, test_dir)):
        utterances = [
            Utterance(one.id, one.speaker, file_source(one.audio)) for one in sentences if one.audio
        ]
        DataDir(utterances, {speaker: speaker[0] for speaker in speakers}).write(folder.path)
    write_ctm(out.path / PHONES, {one.id: read_phn(one.labels) for one in train + test if one.labels})
    write_lines(out.path / NOTES, notes)
    write_skipped(out.path, skipped)
    made = f"{len(speakers)} speakers, {len(train)} sentences to train and {len(test)} to test"
    return "\n  ".join([made + skipped_remark(skipped, out), *notes])


def segment_by_phones(data_dir: Path, selection: PhoneSelection, out: OutputDir) -> str:
    data, phones = read_data_dir(data_dir), read_ctm(data_dir / PHONES)
    spans = {one.id: select_phones(phones.get(one.id, ()), selection) for one in data.utterances}
    skipped = {
        key: f"its labels have no {selection.part} of {selection.min_length:g} ms"
        for key in spans
        if not spans[key]
    }
    if len(skipped) == len(data):
        raise UserError(
            f"{data_dir / PHONES} has no phones of the kind {selection.part}; are its labels TIMIT's?"
        )
    data.having(replace(one, spans=spans[one.id]) for one in data.utterances if spans[one.id]).write(out.path)
    write_skipped(out.path, skipped)
    if unknown := {phone.label for found in phones.values() for phone in found} - PARTS["speech"] - SILENCES:
        write_lines(
            out.path / NOTES,
            [f"These labels are not TIMIT's phones, and are left out: {' '.join(sorted(unknown))}"],
        )
    lengths = [end - start for found in spans.values() for start, end in found]
    return f"{len(lengths)} phones, {sum(lengths):.0f} s in {out.final}" + skipped_remark(skipped, out)
