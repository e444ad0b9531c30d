"""Spans of one kind of speech, from the phone labels of a data directory."""

from dataclasses import replace
from pathlib import Path

from twosec.corpora.phone_classes import PARTS, SILENCES, PhoneSelection, select_phones
from twosec.errors import UserError
from twosec.io.datadir_reader import read_data_dir
from twosec.io.formats.ctm import PHONES, read_ctm
from twosec.io.output import OutputDir
from twosec.io.tables import write_skipped
from twosec.io.text import NOTES, write_lines
from twosec.pipeline.features import skipped_remark


def segment_by_phones(data_dir: Path, selection: PhoneSelection, out: OutputDir) -> str:
    data, phones = read_data_dir(data_dir), read_ctm(data_dir / PHONES)
    spans = {
        utterance.id: select_phones(phones.get(utterance.id, ()), selection) for utterance in data.utterances
    }
    skipped = {
        key: f"its labels have no {selection.part} of {selection.min_length:g} ms"
        for key in spans
        if not spans[key]
    }
    if len(skipped) == len(data):
        raise UserError(
            f"{data_dir / PHONES} has no phones of the kind {selection.part}; are its labels TIMIT's?"
        )
    data.having(
        replace(utterance, spans=spans[utterance.id]) for utterance in data.utterances if spans[utterance.id]
    ).write(out.path)
    write_skipped(out.path, skipped)
    if unknown := {phone.label for found in phones.values() for phone in found} - PARTS["speech"] - SILENCES:
        write_lines(
            out.path / NOTES,
            [f"These labels are not TIMIT's phones, and are left out: {' '.join(sorted(unknown))}"],
        )
    lengths = [end - start for found in spans.values() for start, end in found]
    return f"{len(lengths)} phones, {sum(lengths):.0f} s in {out.final}" + skipped_remark(skipped, out)
