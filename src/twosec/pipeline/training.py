"""Training a system over a data directory and its stored features, a step at a time or all in a row."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from twosec.io.data.directory import DataDir
from twosec.io.formats.model_file import load_arrays, save_arrays
from twosec.jobs.pool import Jobs
from twosec.pipeline.features import Destination
from twosec.pipeline.system_features import (
    GATE_FILE,
    read_background_features,
    write_background_features,
    write_calibration_features,
)
from twosec.system.calibration_sessions import stored_sessions
from twosec.system.calibration_trials import calibrate
from twosec.system.expert_conf import ExpertSettings
from twosec.system.gate import Gate, train_gate
from twosec.system.recogniser import System
from twosec.system.storage import Arrays, prefixed, under
from twosec.system.stored_features import FeatureLayout, StoredFeatures
from twosec.system.training import TrainingSet

UBM_KIND, UBM_VERSION = "UBM", 1
BACKEND_KIND, BACKEND_VERSION = "back end", 1


@dataclass(frozen=True, eq=False)
class Uncalibrated:
    """A system between the training of its back ends and its calibration."""

    held_out: System
    """Trained without the speakers that will calibrate it."""
    retrained: System | None = None
    """With them, if the conf says so. It gets the calibration that is fitted on the other."""

    def save(self, path: Path | str) -> None:
        arrays = prefixed(self.held_out.to_arrays(rounded=False), "held_out")
        if self.retrained:
            arrays |= prefixed(self.retrained.to_arrays(rounded=False), "retrained")
        save_arrays(path, BACKEND_KIND, BACKEND_VERSION, arrays)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        arrays = load_arrays(path, BACKEND_KIND, BACKEND_VERSION)
        retrained = under(arrays, "retrained")
        return cls(
            System.from_arrays(under(arrays, "held_out")),
            System.from_arrays(retrained) if retrained else None,
        )


def train_system(settings: ExpertSettings, data: DataDir, jobs: Jobs) -> tuple[System, dict[str, str]]:
    """The whole chain, and why any utterances were left out. Features go to a local temporary folder."""
    with tempfile.TemporaryDirectory(prefix="twosec-") as name:
        folder = Path(name)
        skipped = write_background_features(settings, data, Destination(folder, folder), jobs).skipped
        return train_on_features(settings, data, folder, folder, jobs), skipped


def train_on_features(
    settings: ExpertSettings, data: DataDir, features: Path, scratch: Path, jobs: Jobs
) -> System:
    """Every step after the background's features. Those of calibration go in `scratch` for the while."""
    trained = train_backends(settings, data, features, train_ubms(settings, data, features, jobs), jobs)
    if not settings.is_calibrated:
        return trained.held_out
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        write_calibration_features(settings, data, Destination(Path(name), Path(name)), jobs)
        return calibrate_system(trained, Path(name), jobs)


def train_ubms(settings: ExpertSettings, data: DataDir, features: Path, jobs: Jobs) -> Arrays:
    """Of every part that has one."""
    sets = (each for rounds in _training_sets(settings, data, features, jobs) for each in rounds)
    return {name: array for training_set in sets for name, array in training_set.train_ubms().items()}


def train_backends(
    settings: ExpertSettings, data: DataDir, features: Path, ubms: Arrays, jobs: Jobs
) -> Uncalibrated:
    by_expert = [
        [training_set.train_expert(ubms) for training_set in rounds]
        for rounds in _training_sets(settings, data, features, jobs)
    ]
    gate = None
    if settings.names:
        stored = features / GATE_FILE  # twosec 0.1 kept none with the features
        shared = [system.shared for system in settings.systems]
        gate = Gate.load(stored) if stored.exists() else train_gate(shared, data)
    held_out, retrained = (System([rounds[which] for rounds in by_expert], gate) for which in (0, -1))
    return Uncalibrated(held_out, retrained if any(len(rounds) > 1 for rounds in by_expert) else None)


def calibrate_system(trained: Uncalibrated, features: Path, jobs: Jobs) -> System:
    """`features` is the folder that `write_calibration_features` filled."""
    stored = StoredFeatures(features, FeatureLayout(trained.held_out.extractor, "calibration"))
    experts = list((trained.retrained or trained.held_out).experts)
    for number, expert in enumerate(trained.held_out.experts):
        if expert.settings.shared.calibration.speakers:
            calibration = calibrate(expert, stored_sessions(stored, number), stored, jobs)
            experts[number] = replace(experts[number], calibration=calibration)
    return System(experts, trained.held_out.gate)


def save_system(system: System, path: Path | str, final: Path | str) -> str:
    """Returns the summary line."""
    path, final = Path(path), Path(final)
    system.save(path)
    kind = "calibrated" if system.is_calibrated else "uncalibrated"
    return f"{len(system.parts)} part(s), {kind}, {path.stat().st_size / 1e6:.1f} MB in {final}"


def _training_sets(
    settings: ExpertSettings, data: DataDir, features: Path, jobs: Jobs
) -> list[list[TrainingSet]]:
    return [
        TrainingSet(system, data, read_background_features(system, features / name, jobs)).rounds()
        for name, system in settings.by_name().items()
    ]
