"""Training a system over a data directory and its stored features, a step at a time or all in a row."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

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
from twosec.system.calibration_sessions import stored_blocks
from twosec.system.calibration_trials import calibrated
from twosec.system.expert import Expert
from twosec.system.expert_conf import ExpertSettings
from twosec.system.gate import Gate, train_gate
from twosec.system.recogniser import System
from twosec.system.storage import Arrays, flatten, prefixed, rebuild, under
from twosec.system.stored_features import FeatureLayout, StoredFeatures
from twosec.system.training import TrainingSet

UBM_KIND, UBM_VERSION = "UBM", 1
BACKEND_KIND, BACKEND_VERSION = "back end", 1


@dataclass(frozen=True, eq=False)
class Uncalibrated:
    """A system between the training of its back ends and its calibration."""

    rounds: list[list[Expert]]
    """For each expert, a training for each fold, without the speakers who will calibrate it. Then there may
    be one with everyone. The last is the one that is kept."""
    gate: Gate | None

    @property
    def system(self) -> System:
        return System([trainings[-1] for trainings in self.rounds], self.gate)

    def save(self, path: Path) -> None:
        arrays = flatten(self.gate, "gate") | {"rounds": np.array([*map(len, self.rounds)])}
        for number, trainings in enumerate(self.rounds):
            for place, expert in enumerate(trainings):
                arrays |= prefixed(expert.to_arrays(rounded=False), f"expert{number}.{place}")
        save_arrays(path, BACKEND_KIND, BACKEND_VERSION, arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = load_arrays(path, BACKEND_KIND, BACKEND_VERSION)
        rounds = [
            [Expert.from_arrays(under(arrays, f"expert{number}.{place}")) for place in range(count)]
            for number, count in enumerate(arrays["rounds"])
        ]
        return cls(rounds, rebuild(Gate | None, arrays, "gate"))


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
        return trained.system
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
    return Uncalibrated(by_expert, gate)


def calibrate_system(trained: Uncalibrated, features: Path, jobs: Jobs) -> System:
    """`features` is the folder that `write_calibration_features` filled."""
    stored = StoredFeatures(features, FeatureLayout(trained.system.extractor, "calibration"))
    experts = list(trained.system.experts)
    for number, trainings in enumerate(trained.rounds):
        if (settings := experts[number].settings.shared.calibration).speakers:
            blocks = stored_blocks(stored, number)
            experts[number] = calibrated(experts[number], trainings[: settings.folds], blocks, stored, jobs)
    return System(experts, trained.gate)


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
