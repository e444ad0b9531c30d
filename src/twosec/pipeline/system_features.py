"""A system's features of each set, into archives: background, calibration, enrolment and tests.

Nothing here imports a back end, so editing one leaves the features up to date.
"""

import ast
from collections.abc import Iterator, Mapping
from pathlib import Path

from twosec.errors import UserError
from twosec.io.archive import Row, archive_files
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance
from twosec.io.data.utterance_audio import check_recordings
from twosec.io.tables import read_values, write_skipped, write_table
from twosec.io.text import write_lines
from twosec.jobs.pool import Jobs
from twosec.pipeline.features import Destination, Written, write_archives
from twosec.progress import progress
from twosec.system.calibration_sessions import calibration_rows, choose_blocks
from twosec.system.conditioning import babble_voices
from twosec.system.conf import FeatureSettings, SystemSettings
from twosec.system.expert_conf import ExpertSettings
from twosec.system.extraction import Extractor
from twosec.system.front_ends.base import FrontEnd
from twosec.system.gate import Gate, train_gate
from twosec.system.stored_background import Shard, StoredBackground
from twosec.system.stored_features import ALSO_ENROLLED, ENROLMENT, SETTINGS_FILE, FeatureLayout, archive_name
from twosec.system.training_features import background_rows

GATE_FILE = "gate.npz"


def write_background_features(
    settings: ExpertSettings, data: DataDir, out: Destination, jobs: Jobs
) -> Written:
    """Experts get a subfolder each. Their gate is trained here too, as it decides a test's features."""
    check_recordings(data.utterances)
    written = Written()
    for name, system in settings.by_name().items():
        voices = babble_voices(data, system.shared) if system.shared.augment.has_babble else {}
        written += write_archives(
            background_rows, data.split(jobs.count), out / name, jobs, settings=system, voices=voices
        )
        texts = system.feature_text("background")
        write_table((out / name).path / SETTINGS_FILE, {option: repr(text) for option, text in texts.items()})
    if settings.names:
        train_gate([system.shared for system in settings.systems], data).save(out.path / GATE_FILE)
    write_skipped(out.path, written.skipped)
    return written


def read_background_features(
    settings: SystemSettings, folder: Path, jobs: Jobs
) -> dict[FrontEnd, StoredBackground]:
    """One expert's, by front end."""
    if _recorded_text(folder, settings.shared.parts) != settings.feature_text("background"):
        raise UserError(f"{folder} doesn't hold this system's features; run steps/compute_system_feats.py")
    return {
        front_end: StoredBackground(
            [*map(Shard, archive_files(folder / archive_name(number)))], settings.shared.seed, jobs=jobs
        )
        for number, front_end in enumerate(settings.front_ends)
    }


def write_calibration_features(
    settings: ExpertSettings, data: DataDir, out: Destination, jobs: Jobs
) -> Written:
    """Of the speakers that each expert holds out of `data`, its background."""
    if not settings.is_calibrated:
        raise UserError("this system is not calibrated, as it has --calibration.speakers=0")
    layout, written = FeatureLayout(Extractor(list(settings.systems)), "calibration"), Written()
    for expert, system in enumerate(settings.systems):
        if system.shared.calibration.speakers:
            shared, calibration = system.shared, system.shared.calibration
            has_babble = calibration.simulates or (calibration.degrade and shared.augment.has_babble)
            voices = babble_voices(data, shared) if has_babble else {}
            written += write_archives(
                calibration_rows,
                jobs.split(choose_blocks(data, shared)),
                out,
                jobs,
                layout=layout,
                expert=expert,
                voices=voices,
            )
    layout.describe(out.path)
    write_skipped(out.path, written.skipped)
    return written


def write_trial_features(
    settings: ExpertSettings,
    gate_file: Path | None,
    enroll: DataDir | None,
    tests: Mapping[str, DataDir],
    out: Destination,
    jobs: Jobs,
) -> Written:
    """A subfolder for enrolment, and one for each test set by its name.

    A test that is an enrolment utterance too is computed once, unless a gate treats tests differently.
    """
    if bool(settings.names) != bool(gate_file):
        raise UserError(f"--gate is for systems with experts, which need the {GATE_FILE} of their background")
    if ENROLMENT in tests:
        raise UserError(f"a test directory can't be called {ENROLMENT}; rename it, or give it as --enroll")
    extractor = Extractor(list(settings.systems), Gate.load(gate_file) if gate_file else None)
    total, enrolled = Written(), dict[str, Utterance]()
    if enroll:
        total += _write_set(FeatureLayout(extractor, "enrolment"), enroll, {}, out / ENROLMENT, jobs)
        if not gate_file:
            enrolled = {each.id: each for each in enroll.utterances if each.id not in total.skipped}
    for name, data in tests.items():
        total += _write_set(FeatureLayout(extractor, "test"), data, enrolled, out / name, jobs)
    write_skipped(out.path, total.skipped)
    return total


def _write_set(
    layout: FeatureLayout, data: DataDir, enrolled: Mapping[str, Utterance], out: Destination, jobs: Jobs
) -> Written:
    # Identity is tried first, as comparing every field is slow.
    known = {
        each.id: None for each in data.utterances if (same := enrolled.get(each.id)) is each or same == each
    }
    new = data.having(utterance for utterance in data.utterances if utterance.id not in known)
    layout.check_inputs(new.utterances)
    out.path.mkdir(parents=True, exist_ok=True)
    parts = new.split(jobs.count, per_utterance=True)
    written = write_archives(_trial_rows, parts, out, jobs, may_be_empty=bool(known), layout=layout)
    layout.describe(out.path)
    write_skipped(out.path, written.skipped)
    if known:
        write_lines(out.path / ALSO_ENROLLED, known)
    return written


def _trial_rows(data: DataDir, skipped: dict[str, str], layout: FeatureLayout) -> Iterator[Row]:
    enrolling, utterances = layout.role == "enrolment", progress(data.utterances, "features")
    for utterance, copies in layout.compute(utterances, skipped):
        for number, features in enumerate(copies):
            yield from layout.rows(
                f"{utterance}-copy{number}" if enrolling else utterance, utterance, features
            )


def _recorded_text(folder: Path, parts: tuple[str, ...]) -> dict[str, str] | None:
    """The options that made a background's features. Any that came after they were made has its default."""
    try:
        texts = {name: ast.literal_eval(text) for name, text in read_values(folder / SETTINGS_FILE).items()}
        return FeatureSettings.from_text({"parts": ",".join(parts), **texts}).feature_text("background")
    except (UserError, ValueError, SyntaxError):
        return None
