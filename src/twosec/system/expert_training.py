"""Training whatever a conf describes: one system, or each of its experts and then their gate."""

import tempfile
from pathlib import Path

from twosec.io.data.directory import DataDir
from twosec.io.tables import write_skipped
from twosec.jobs.pool import Jobs
from twosec.system.expert_conf import ExpertSettings
from twosec.system.experts import Experts
from twosec.system.gate import train_gate
from twosec.system.recogniser import System
from twosec.system.training import train_on_features
from twosec.system.training_features import Extracted, write_training_features


def train_experts(settings: ExpertSettings, data: DataDir, jobs: Jobs) -> tuple[System, dict[str, str]]:
    """The system, and why any utterances were left out. Features go to a local temporary folder."""
    with tempfile.TemporaryDirectory(prefix="twosec-") as name:
        skipped = write_expert_features(settings, data, Path(name), Path(name), jobs).skipped
        return train_experts_on_features(settings, data, Path(name), jobs), skipped


def write_expert_features(
    settings: ExpertSettings, data: DataDir, folder: Path, final: Path, jobs: Jobs
) -> Extracted:
    """A subfolder for each expert that has a name."""
    made = []
    for name, system in settings.by_name().items():
        (folder / name).mkdir(exist_ok=True)
        made.append(write_training_features(system, data, folder / name, final / name, jobs))
    skipped = {key: reason for one in made for key, reason in one.skipped.items()}
    write_skipped(folder, skipped)
    return Extracted(sum(one.sessions for one in made), sum(one.frames for one in made), skipped)


def train_experts_on_features(settings: ExpertSettings, data: DataDir, features: Path, jobs: Jobs) -> System:
    """`features` is the folder that `write_expert_features` filled from `data`."""
    systems = [
        train_on_features(own, data, features / name, jobs) for name, own in settings.by_name().items()
    ]
    if not settings.names:
        return systems[0]
    return Experts.of(systems, train_gate([own.shared for own in settings.systems], data))
