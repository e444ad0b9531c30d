"""Whose voice is compared. What has no labels is diarised, and any choice that is left is asked for."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from twosec.api.voices import LEAST_SECONDS_FOR_TWO, turns_text
from twosec.errors import UserError, counted, first_reasons
from twosec.features.vad.spans import intersect_spans
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Spans, Utterance
from twosec.io.formats.label_writers import rttm_lines, speaker_label
from twosec.io.formats.turns import Voice, merged, total_seconds
from twosec.io.output import OutputDir
from twosec.io.tables import write_skipped
from twosec.io.text import NOTES, write_lines
from twosec.jobs.pool import Jobs
from twosec.pipeline.diarisation import diarise_part
from twosec.pipeline.features import skipped_remark
from twosec.recipes.forensic.case import (
    CALL,
    DIARISED,
    KNOWN,
    LABELLED,
    QUESTIONED,
    REFERENCE,
    TABLES,
    Case,
    recording_key,
)
from twosec.settings import Settings, option

# For the stage scripts: the recordings that must pass screening.
REQUIRED = "required.txt"
# Less of a voice than this within marked speech is the diariser's doubt about a boundary.
LEAST_MARKED_SECONDS = 1.0


@dataclass(frozen=True)
class SpeakerCounts(Settings):
    known_speakers: int = option(0, "voices on each channel of a known file; 0 finds the number", minimum=0)
    questioned_speakers: int = option(0, "the same for a questioned file", minimum=0)


@dataclass(frozen=True)
class Choices(Settings):
    known_side: str = option("", "the suspect's voice in files that hold several")
    questioned_side: str = option("", "the voice in question in files that hold several")


def find_voices(
    case: Case, system_file: Path | None, counts: SpeakerCounts, out: OutputDir, turns: OutputDir, jobs: Jobs
) -> str:
    """Write the case with a recording for each voice, and an RTTM for each file that was diarised."""
    given = {KNOWN: counts.known_speakers, QUESTIONED: counts.questioned_speakers}
    by_count: dict[int, list[Utterance]] = defaultdict(list)
    for side in case.data.utterances:
        if case.turns_origin(side.id)[0] != LABELLED:
            by_count[given.get(case.role(side.id), 0)].append(replace(side, spans=None))
    found: dict[str, list[Spans]] = {side.id: [] for sides in by_count.values() for side in sides}
    for count, sides in by_count.items():
        shared = {"system_file": system_file, "speakers": count or None}
        for voices, _ in jobs.map(diarise_part, jobs.split(sides), f"diarize{count or ''}", **shared):
            for voice in voices:
                found[voice.id.rpartition("-")[0]].append(voice.spans or ())

    utterances, tables = [], {name: dict[str, str]() for name in TABLES}
    skipped: dict[str, str] = {}
    by_id, diarised = {side.id: side for side in case.data.utterances}, 0
    for (role, file), keys in _by_file(case).items():
        voices_of = {key: _within_marks(by_id[key], found[key]) for key in keys if key in found}
        for utterance, texts in _file_voices(case, [by_id[key] for key in keys], voices_of, skipped):
            utterances.append(utterance)
            for table, text in zip(TABLES, texts, strict=True):
                tables[table][utterance.id] = text
        if any(voices_of.values()):
            _save_turns(turns.path / role / f"{file}.rttm", voices_of, by_id)
            diarised += 1
    DataDir(utterances, tables=tables).write(out.path)
    write_skipped(out.path, skipped)
    made = (
        f"{counted(len(utterances), 'voice')}; the turns of {counted(diarised, 'file')} are in {turns.final}"
    )
    return made + skipped_remark(skipped, out)


def _within_marks(side: Utterance, voices: Sequence[Spans]) -> list[Spans]:
    if side.spans is None:
        return list(voices)
    inside = (
        intersect_spans(np.reshape(spans, (-1, 2)), np.reshape(side.spans, (-1, 2))) for spans in voices
    )
    marked = (merged(map(tuple, common.tolist())) for common in inside)
    return [spans for spans in marked if total_seconds(spans) >= LEAST_MARKED_SECONDS]


def _file_voices(
    case: Case, sides: Sequence[Utterance], voices_of: Mapping[str, list[Spans]], skipped: dict[str, str]
) -> Iterator[tuple[Utterance, list[str]]]:
    """Each with its lines of the case's tables. A voice that has a file to itself is left to screening."""
    number = 0
    for side in sides:
        name, role, file, voice, origin = (case.data.tables[table][side.id] for table in TABLES)
        voices = voices_of.get(side.id, [])
        is_several = len(voices) > 1 and sum(map(total_seconds, voices)) >= LEAST_SECONDS_FOR_TWO
        if not is_several and (side.spans or len(sides) == 1 or not any(voices_of.values())):
            number += len(voices)
            yield side, [name, role, file, voice, origin]
            continue
        if not voices:
            skipped[side.id] = "it holds no speech of its own, but at most an echo of the other channel"
        for spans in voices:
            number += 1
            new_name = f"{name}-{number}" if len(voices) > 1 else name
            key = recording_key(case.role(side.id), new_name)
            texts = [new_name, role, file, f"{voice} {speaker_label(number)}", DIARISED]
            yield replace(side, id=key, speaker=key, recording="", spans=spans), texts


def _save_turns(path: Path, voices_of: Mapping[str, list[Spans]], sides: Mapping[str, Utterance]) -> None:
    turns = [(spans, sides[key].channel) for key, voices in voices_of.items() for spans in voices]
    path.parent.mkdir(parents=True, exist_ok=True)
    voices = [Voice(speaker_label(number), *voice) for number, voice in enumerate(turns, 1)]
    write_lines(path, rttm_lines(voices, path.stem))


def choose_voices(case: Case, choices: Choices, out: OutputDir) -> str:
    """Write the case with one voice of each known, questioned and reference file, and all those of calls."""
    wanted = {KNOWN: choices.known_side, QUESTIONED: choices.questioned_side}
    by_file, kept, skipped, split = _by_file(case), set(), {}, []
    questions = []
    for role, text in wanted.items():
        files = [keys for (its_role, _), keys in by_file.items() if its_role == role]
        settled, unsettled = _chosen(case, files, text)
        kept |= settled
        if unsettled:
            questions.append(_question(case, role, unsettled, several_files=len(files) > 1))
    if questions:
        raise UserError("\n".join(questions))
    for (role, file), keys in by_file.items():
        if role == REFERENCE and len(keys) > 1:
            reason = "it holds several voices; give it a segmentation that marks the speaker's"
            skipped[recording_key(role, file)] = reason
        elif role in (CALL, REFERENCE):
            kept.update(keys)
        channels = [case.voice(key)[0] for key in keys if case.turns_origin(key)[0] == DIARISED]
        if role == CALL and len(set(channels)) < len(channels):
            split.append(file)
    chosen = Case(case.data.having(voice for voice in case.data.utterances if voice.id in kept))
    if sum(case.role(key) != REFERENCE for key in kept) < 2:
        raise UserError(f"a case needs two recordings or more that can be used{first_reasons(skipped)}")
    chosen.data.write(out.path)
    write_lines(out.path / REQUIRED, [key for key in case.having(KNOWN, QUESTIONED) if key in kept])
    write_skipped(out.path, skipped)
    if split:
        write_lines(out.path / NOTES, [f"Several voices were found in {', '.join(split)}; check exp/turns."])
    return f"{counted(len(kept), 'recording')} in {out.final}" + skipped_remark(skipped, out)


def _chosen(case: Case, files: Sequence[list[str]], text: str) -> tuple[set[str], list[list[str]]]:
    """One voice of each file, and the files that stay in doubt. A whole name counts before a label."""
    words = {word.strip().casefold() for word in [text, *text.split(",")]} - {""}
    chosen, unsettled = set(), []
    for keys in files:
        named = [key for key in keys if case.name(key).casefold() in words]
        named = named or [key for key in keys if words & _answers_to(case, key)]
        if not named and len(keys) == 1 and (len(files) > 1 or not words):
            named = keys
        if len(named) == 1:
            chosen.update(named)
        else:
            unsettled.append(keys)
    return chosen, unsettled


def _answers_to(case: Case, key: str) -> set[str]:
    letter, label = case.voice(key)
    return {text.casefold() for text in (letter, label, label.removeprefix("speaker_"), _ending(case, key))}


def _ending(case: Case, key: str) -> str:
    """What its name adds to its file's, or else its channel's letter."""
    return case.name(key).removeprefix(case.file(key)).removeprefix("-") or case.voice(key)[0]


def _question(case: Case, role: str, files: Sequence[list[str]], several_files: bool) -> str:
    spans = {voice.id: voice.spans for voice in case.data.utterances}
    lines = []
    for keys in files:
        answers = [case.name(key) if several_files else _ending(case, key) for key in keys]
        lines.append(
            f"{case.file(keys[0])} holds {counted(len(keys), 'voice')}; "
            f"give --{role}-side one of: {', '.join(answers)}"
        )
        lines += [
            f"  {answer}: {turns_text(turns)}"
            for answer, key in zip(answers, keys, strict=True)
            if (turns := spans[key])
        ]
    if several_files:
        lines.append("Name a voice of each such file, with commas between.")
    if any(case.turns_origin(key)[0] != LABELLED for keys in files for key in keys):
        lines.append(
            f"Listen to the turns in exp/turns/{role}. If they are wrong, give --{role}-speakers, or put a "
            "corrected copy beside the audio."
        )
    return "\n".join(lines)


def _by_file(case: Case) -> dict[tuple[str, str], list[str]]:
    """The recordings of each file, by its role and name."""
    files: dict[tuple[str, str], list[str]] = defaultdict(list)
    for voice in case.data.utterances:
        files[case.role(voice.id), case.file(voice.id)].append(voice.id)
    return files
