"""Training a whole system from a data directory of background speakers."""

import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from twosec.io.data.directory import DataDir
from twosec.jobs.pool import Jobs
from twosec.models.backends.base import find_backend
from twosec.models.background import Background
from twosec.progress import progress
from twosec.system.calibration_trials import calibrate, choose_held_out
from twosec.system.cohort import with_cohort
from twosec.system.conf import SystemSettings
from twosec.system.front_ends.base import FrontEnd
from twosec.system.recogniser import System
from twosec.system.training_features import read_training_features, write_training_features


def train_system(settings: SystemSettings, data: DataDir, jobs: Jobs) -> tuple[System, dict[str, str]]:
    """The system, and why any utterances were left out. Features go to a temporary folder on this machine."""
    with tempfile.TemporaryDirectory(prefix="twosec-") as name:
        skipped = write_training_features(settings, data, Path(name), Path(name), jobs).skipped
        return train_on_features(settings, data, Path(name), jobs), skipped


def train_on_features(settings: SystemSettings, data: DataDir, features: Path, jobs: Jobs) -> System:
    """`features` is the folder that `write_training_features` filled from `data`."""
    backgrounds = read_training_features(settings, features, jobs)
    if not settings.shared.calibration.speakers:
        return _train_parts(settings, backgrounds, ())
    held_out = choose_held_out(data, settings.shared)
    system = _train_parts(settings, backgrounds, tuple(held_out.by_speaker()))
    calibration = calibrate(system, held_out, jobs)
    if settings.shared.calibration.retrain:
        system = _train_parts(settings, backgrounds, ())
    return replace(system, calibration=calibration)


def _train_parts(
    settings: SystemSettings, backgrounds: Mapping[FrontEnd, Background], without: tuple[str, ...]
) -> System:
    trained = []
    for number, part in enumerate(progress(settings.parts, "parts")):
        background = backgrounds[part.features].where(without_persons=without)
        # Parts that err differently gain more from fusion, so each has random choices of its own.
        background = replace(background, seed=background.seed + number * 1000)
        trained.append((find_backend(part.backend).train(part.model, background), background))
    return with_cohort(settings, trained)
