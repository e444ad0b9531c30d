"""From the examiner's files and folders to a case, and from a truth file to the speakers of its calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from twosec.corpora.provenance import source_name
from twosec.errors import UnusableAudio, UserError, first_reasons
from twosec.io.audio import audio_files
from twosec.io.audio.finding import survey_folder
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance, file_source
from twosec.io.folders import visible_files
from twosec.io.formats.label_files import Segmentations
from twosec.io.formats.results import write_csv
from twosec.io.formats.turns import TurnSettings
from twosec.io.output import OutputDir
from twosec.io.output.fingerprint import file_sha256
from twosec.io.tables import write_skipped
from twosec.io.text import NOTES, write_lines
from twosec.pipeline.features import skipped_remark
from twosec.recipes.forensic.case import (
    CALL,
    CALL_NAMES,
    INPUTS,
    KNOWN,
    LABELLED,
    MARKED,
    QUESTIONED,
    REFERENCE,
    TABLES,
    WHOLE,
    Case,
    recording_key,
)
from twosec.recipes.forensic.selection import select_speakers
from twosec.recipes.forensic.sides import Side, find_sides, side_letter
from twosec.settings import option

# For the stage scripts: what results call the case.
SOURCE = "source.txt"


@dataclass(frozen=True)
class CaseSettings(TurnSettings):
    role: str = option(CALL, "what the first input holds", choices=(CALL, KNOWN))
    select: str = option("", "the reference speakers to use, as COLUMN=VALUE,... of the table")


@dataclass(frozen=True)
class CaseFiles:
    compared: Path
    """The calls or the known recordings. This and `questioned` are each a file or a folder."""
    questioned: Path | None = None
    reference: Path | None = None
    reference_table: Path | None = None
    segmentations: Sequence[Path] = ()
    """Those beside single files. A folder's are found."""

    @property
    def folders(self) -> list[Path]:
        return [path for path in (self.compared, self.questioned, self.reference) if path and path.is_dir()]


@dataclass
class _CaseBuilder:
    segmentations: Segmentations
    utterances: dict[str, Utterance] = field(default_factory=dict)
    tables: dict[str, dict[str, str]] = field(default_factory=lambda: {name: {} for name in TABLES})
    checksums: dict[Path, str] = field(default_factory=dict)
    first_with_checksum: dict[str, tuple[Path, str]] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, path: Path, role: str, speaker: str = "", prefix: str = "") -> list[str]:
        """Returns the names of its sides: none if it can't be used, which a call or the reference may be."""
        try:
            self._check_copies(path, role)
            sides = find_sides(path, self.segmentations)
        except (UnusableAudio, OSError) as error:
            if role in (KNOWN, QUESTIONED):
                raise
            reason = f"can't read {path}: {error.strerror}" if isinstance(error, OSError) else str(error)
            self.skipped[recording_key(role, prefix + path.stem)] = reason
            return []
        return [self._add_side(path, side, role, speaker, prefix) for side in sides]

    def _check_copies(self, path: Path, role: str) -> None:
        checksum = self.checksums[path] = file_sha256(path)
        original, its_role = self.first_with_checksum.setdefault(checksum, (path, role))
        if (original, its_role) == (path, role) or not path.stat().st_size:
            return
        if role == its_role == REFERENCE:
            raise UnusableAudio(f"it is the same file as {original}, and would flatter the calibration")
        if role == REFERENCE:
            raise UserError(copy_message(str(path), str(original)))
        self.notes.append(f"{path.name} is the same file as {original.name}; their comparison means nothing.")

    def _add_side(self, path: Path, side: Side, role: str, speaker: str, prefix: str) -> str:
        name, file = (" ".join((prefix + text).split()) for text in (side.name, path.stem))
        key = recording_key(role, name)
        utterance = Utterance(key, key, file_source(path), channel=side.channel, spans=side.spans)
        if (first := self.utterances.setdefault(key, utterance)) is not utterance:
            raise UserError(f"{first.source} and {path} both give a recording named {name}; rename one")
        turns = WHOLE
        if side.segmentation:
            self.checksums[side.segmentation] = file_sha256(side.segmentation)
            is_one_voice = side.label or self.segmentations.settings.labels != "auto"
            turns = f"{LABELLED if is_one_voice else MARKED} {side.segmentation.name}"
        voice = " ".join([side_letter(side.channel), *side.label.split()])
        for table, text in zip(TABLES, (name, f"{role} {speaker}", file, voice, turns), strict=True):
            self.tables[table][key] = text
        return name

    def remarks(self, folders: list[Path], selects: bool) -> list[str]:
        lists = {
            "These segmentations belong to no audio file that was used": [
                path.name for path in self.segmentations.unused() if not selects
            ],
            "These files could not be read as audio, and were left out": [
                path.name for folder in folders for path in survey_folder(folder).doubtful
            ],
        }
        return self.notes + [f"{text}: {', '.join(names)}." for text, names in lists.items() if names]


def prepare_case(files: CaseFiles, settings: CaseSettings, out: OutputDir) -> str:
    """Returns the summary line."""
    builder = _CaseBuilder(Segmentations(settings))
    in_folders = (path for folder in files.folders for path in visible_files(folder))
    builder.segmentations.add(dict.fromkeys([*in_folders, *files.segmentations]))
    compared, questioned = _case_audio(files, settings.role)
    # With those that can't be used, which a truth file may still name.
    names = [name for path in compared for name in builder.add(path, settings.role) or [path.stem]]
    write_lines(out.path / CALL_NAMES, names)
    for path in questioned:
        builder.add(path, QUESTIONED)
    if not builder.utterances:
        raise UserError(f"{files.compared} has no recording that can be used{first_reasons(builder.skipped)}")
    for speaker, prefix, path in _reference_files(files, settings.select, builder.notes):
        builder.add(path, REFERENCE, speaker, prefix)

    case = Case(DataDir([*builder.utterances.values()], tables=builder.tables))
    case.data.write(out.path)
    folder = files.compared.absolute()
    is_named = folder.is_dir() and folder.name not in ("calls", "known")
    write_lines(out.path / SOURCE, [source_name(folder if is_named else folder.parent)])
    rows = ((path.absolute(), path.stat().st_size, checksum) for path, checksum in builder.checksums.items())
    write_csv(out.path / INPUTS, ("file", "bytes", "sha256"), rows)
    write_lines(out.path / NOTES, builder.remarks(files.folders, bool(settings.select)))
    write_skipped(out.path, builder.skipped)
    return f"{case.summary()} in {out.final}" + skipped_remark(builder.skipped, out)


def copy_message(copy: str, original: str) -> str:
    return (
        f"the reference's {copy} is a copy of the case's {original}; nobody who speaks in the case may be in "
        "the reference, so take that speaker out of it"
    )


def _case_audio(files: CaseFiles, role: str) -> tuple[list[Path], list[Path]]:
    """The calls or known recordings, and the questioned ones. A folder may hold another of the inputs."""
    given = [path for path in (files.compared, files.questioned, files.reference) if path]

    def audio_in(path: Path | None) -> list[Path]:
        if not path or not path.is_dir():
            return [path] if path else []
        inner = [other.resolve() for other in given if path.resolve() in other.resolve().parents]
        found = [file for file in audio_files(path) if not any(map(file.resolve().is_relative_to, inner))]
        if not found:
            raise UserError(f"{path} has no audio")
        return found

    compared, questioned = audio_in(files.compared), audio_in(files.questioned)
    if role == KNOWN and not questioned:
        raise UserError("--known needs --questioned: a recording, or a folder of them")
    if role == CALL and len(questioned) > 1:
        raise UserError("with --calls, --questioned is one file; for several, give a suspect's with --known")
    return compared, questioned


def _reference_files(files: CaseFiles, select: str, notes: list[str]) -> Iterator[tuple[str, str, Path]]:
    """Each with its speaker, and the folders that lead to it."""
    if not (folder := files.reference):
        return
    if not (paths := audio_files(folder)):
        raise UserError(f"the reference {folder} has no audio; give it a subfolder for each speaker")
    folders = {path: path.relative_to(folder).parts[:-1] for path in paths}
    if loose := [path for path in paths if not folders[path]]:
        raise UserError(f"{loose[0]} belongs to no speaker; the reference has a subfolder for each")
    speakers = chosen = {names[0] for names in folders.values()}
    if select not in ("", "all"):
        chosen = select_speakers(files.reference_table, select, speakers)
        notes.append(f"The reference is the {len(chosen)} of its {len(speakers)} speakers who have {select}.")
    for path, names in folders.items():
        if names[0] in chosen:
            yield names[0], "".join(f"{name}/" for name in names), path
