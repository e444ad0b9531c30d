"""A telephone case as one data directory, in which every recording is a speaker of its own.

Two more tables say what each recording is: utt2name, as the user knows it, and utt2role, which is `call`,
`questioned` or `reference SPEAKER`. Nothing here knows who speaks in the calls.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from twosec.corpora.provenance import source_name
from twosec.errors import UnusableAudio, UserError, first_reasons
from twosec.io.audio import audio_files
from twosec.io.audio.finding import survey_folder
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance, file_source
from twosec.io.datadir_reader import read_data_dir
from twosec.io.folders import visible_files
from twosec.io.formats.label_files import Segmentations
from twosec.io.formats.results import read_csv, write_csv
from twosec.io.formats.turns import TurnSettings
from twosec.io.output import OutputDir
from twosec.io.output.fingerprint import file_sha256
from twosec.io.tables import speaker_id, write_skipped
from twosec.io.text import NOTES, read_lines, write_lines
from twosec.pipeline.features import skipped_remark
from twosec.recipes.forensic.sides import Side, find_sides, side_letter
from twosec.recipes.forensic.truth import read_truth
from twosec.settings import option

CALL, QUESTIONED, REFERENCE = "call", "questioned", "reference"
INPUTS, CALL_NAMES, TRUTH = "inputs.csv", "calls.txt", "truth.csv"
# For the stage scripts: the questioned recording's id, and what results call the case.
QUESTIONED_ID, SOURCE = "questioned.txt", "source.txt"


@dataclass(frozen=True)
class CaseSettings(TurnSettings):
    questioned_side: str = option("", "where the questioned file holds several voices: A, B or a label")


@dataclass(frozen=True)
class Case:
    data: DataDir

    @classmethod
    def read(cls, folder: Path) -> Self:
        data = read_data_dir(folder)
        if not {"utt2name", "utt2role"} <= data.tables.keys():
            raise UserError(f"{folder} is not a case; make one with local/prepare_data.py")
        return cls(data)

    def having(self, role: str) -> list[str]:
        return [key for key, text in self.data.tables["utt2role"].items() if text.split()[0] == role]

    def name(self, key: str) -> str:
        return self.data.tables["utt2name"][key]

    def reference_speaker(self, key: str) -> str:
        return self.data.tables["utt2role"][key].removeprefix(f"{REFERENCE} ")


@dataclass
class _CaseBuilder:
    segmentations: Segmentations
    utterances: dict[str, Utterance] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    checksums: dict[Path, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    single: list[str] = field(default_factory=list)
    """The segmentations whose labels were taken for one voice."""

    def sides(self, path: Path, role: str, prefix: str = "") -> list[Side]:
        """None if the file can't be used, which only the questioned one must."""
        try:
            checksum = file_sha256(path)
        except OSError as error:
            if role == QUESTIONED:
                raise
            self.skipped[_key(role, prefix + path.stem)] = f"can't read {path}: {error.strerror}"
            return []
        duplicate = next((other for other, known in self.checksums.items() if known == checksum), None)
        self.checksums[path] = checksum
        try:
            if duplicate and role == REFERENCE:
                raise UnusableAudio(f"it is the same file as {duplicate}, and would flatter the calibration")
            sides = find_sides(path, self.segmentations)
            if len(sides) > 1 and role == REFERENCE:
                raise UnusableAudio(
                    "it holds several voices; give it a segmentation that marks the speaker's"
                )
        except UnusableAudio as error:
            if role == QUESTIONED:
                raise
            self.skipped[_key(role, prefix + path.stem)] = str(error)
            return []
        if (
            (segmentation := sides[0].segmentation)
            and len(sides) == 1
            and segmentation.suffix.lower() != ".rttm"
        ):
            self.single.append(segmentation.name)
        if duplicate:
            self.notes.append(
                f"{path.name} is the same file as {duplicate.name}; their comparison means nothing."
            )
        return sides

    def add(self, path: Path, side: Side, role: str, speaker: str = "", prefix: str = "") -> str:
        """Returns the recording's name."""
        key = _key(role, name := " ".join((prefix + side.name).split()))
        utterance = Utterance(key, key, file_source(path), channel=side.channel, spans=side.spans)
        if (first := self.utterances.setdefault(key, utterance)) is not utterance:
            raise UserError(f"{first.source} and {path} both give a recording named {name}; rename one")
        self.names[key], self.roles[key] = name, f"{role} {speaker}"
        if side.segmentation:
            self.checksums[side.segmentation] = file_sha256(side.segmentation)
        return name

    def remarks(self, folders: list[Path]) -> list[str]:
        lists = {
            "These segmentations belong to no audio file": [
                path.name for path in self.segmentations.unused()
            ],
            "These files could not be read as audio, and were left out": [
                path.name for folder in folders for path in survey_folder(folder).doubtful
            ],
        }
        if self.segmentations.settings.labels == "auto":
            lists["These were read as marking one voice; if they name several, give --labels speakers"] = (
                self.single
            )
        return self.notes + [f"{text}: {', '.join(names)}." for text, names in lists.items() if names]


def prepare_case(
    calls: Path, reference: Path | None, questioned: list[Path], settings: CaseSettings, out: OutputDir
) -> str:
    """`questioned` is empty, or the audio and then its segmentations. Returns the summary line."""
    builder = _CaseBuilder(Segmentations(settings))
    folders = [folder for folder in (calls, reference) if folder]
    files = [path for folder in folders for path in visible_files(folder)]
    builder.segmentations.add(dict.fromkeys(files + questioned[1:]))
    elsewhere = {path.resolve() for path in questioned[:1] + (audio_files(reference) if reference else [])}
    names = []  # with those that can't be used, which a truth file may still name
    for path in (path for path in audio_files(calls) if path.resolve() not in elsewhere):
        sides = builder.sides(path, CALL)
        names += [builder.add(path, side, CALL) for side in sides] or [path.stem]
    write_lines(out.path / CALL_NAMES, names)
    for path in questioned[:1]:
        builder.add(path, _questioned_side(path, builder.sides(path, QUESTIONED), settings), QUESTIONED)
    if len(builder.utterances) < 2:
        raise UserError(
            f"a case needs two recordings or more, and {calls} has too few that can be used"
            + first_reasons(builder.skipped)
        )
    for speaker, prefix, path in _reference_files(reference) if reference else ():
        for side in builder.sides(path, REFERENCE, prefix):
            builder.add(path, side, REFERENCE, speaker, prefix)

    case = Case(
        DataDir([*builder.utterances.values()], tables={"utt2name": builder.names, "utt2role": builder.roles})
    )
    case.data.write(out.path)
    write_lines(out.path / QUESTIONED_ID, case.having(QUESTIONED))
    folder = calls.absolute()
    write_lines(out.path / SOURCE, [source_name(folder.parent if folder.name == "calls" else folder)])
    rows = ((path.absolute(), path.stat().st_size, checksum) for path, checksum in builder.checksums.items())
    write_csv(out.path / INPUTS, ("file", "bytes", "sha256"), rows)
    write_lines(out.path / NOTES, builder.remarks(folders))
    write_skipped(out.path, builder.skipped)
    counts = [len(case.having(role)) for role in (CALL, QUESTIONED, REFERENCE)]
    made = "{} calls, {} questioned and {} reference recordings".format(*counts)
    return f"{made} in {out.final}" + skipped_remark(builder.skipped, out)


def prepare_truth(case_dir: Path, path: Path, out: OutputDir) -> str:
    """Write the truth in the one form that later tools read, and return the summary line."""
    calls = [line.text for line in read_lines(case_dir / CALL_NAMES)]
    case = Case.read(case_dir)
    truth = read_truth(path, [*calls, *map(case.name, case.having(QUESTIONED))])
    truth = {call: truth[call] for call in calls if call in truth}
    write_csv(out.path / TRUTH, ("recording", "speaker"), truth.items())
    if missing := [call for call in calls if call not in truth]:
        write_lines(out.path / NOTES, [f"{path.name} gives no speaker for {', '.join(missing)}."])
    return (
        f"{len(truth)} of {len(calls)} calls have one of {len(set(truth.values()))} speakers, in {out.final}"
    )


def prepared_truth(folder: Path | None) -> dict[str, str]:
    """Speakers by the names of calls."""
    return {row["recording"]: row["speaker"] for row in read_csv(folder / TRUTH)} if folder else {}


def _key(role: str, name: str) -> str:
    return "-".join([role, *map(speaker_id, name.replace("/", "-").split("-"))])


def _questioned_side(path: Path, sides: list[Side], settings: CaseSettings) -> Side:
    labels = [side.name.removeprefix(f"{path.stem}-") for side in sides]
    if len(sides) == 1:
        labels = [side_letter(sides[0].channel)]
    for side, label in zip(sides, labels, strict=True):
        if settings.questioned_side.casefold() in (label.casefold(), "" if len(sides) == 1 else None):
            return side
    raise UserError(f"{path} holds {len(sides)} voice(s); give --questioned-side one of: {', '.join(labels)}")


def _reference_files(folder: Path) -> Iterator[tuple[str, str, Path]]:
    """Each with its speaker, and the folders that lead to it."""
    if not (paths := audio_files(folder)):
        raise UserError(f"the reference {folder} has no audio; give it a subfolder for each speaker")
    for path in paths:
        if not (folders := path.relative_to(folder).parts[:-1]):
            raise UserError(f"{path} belongs to no speaker; the reference has a subfolder for each")
        yield folders[0], "".join(f"{name}/" for name in folders), path
