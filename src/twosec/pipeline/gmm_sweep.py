"""The thesis's recogniser, one GMM a speaker, trained at every point of a grid of conditions and sizes."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.features.spectral.trajectories import TrajectorySettings, shape_trajectories
from twosec.io.archive import Archive
from twosec.io.conf import apply_assignments, read_conf
from twosec.io.data.directory import DataDir
from twosec.io.formats.model_file import load_arrays, save_arrays
from twosec.io.output import OutputDir
from twosec.io.tables import write_skipped
from twosec.io.text import NOTES, write_lines
from twosec.jobs.pool import Jobs
from twosec.models.gmm.speakers import SpeakerGmms
from twosec.models.gmm.training import GmmSettings
from twosec.pipeline.features import SETTINGS_FILE
from twosec.progress import progress
from twosec.seeds import rng_for
from twosec.settings import Settings, option

MODEL_FILE, KIND, FORMAT_VERSION = "gmms.npz", "GMM sweep", 1
VARIANTS: dict[str, dict[str, int]] = {
    "plain": {},
    "mean_subtraction": {"norm-means": True},
    "deltas": {"delta-order": 2},
    "both": {"norm-means": True, "delta-order": 2},
}


@dataclass(frozen=True)
class SweepSettings(Settings):
    gaussians: tuple[int, ...] = option((), "sizes to try; none is the GMM conf's", minimum=1, maximum=16384)
    variants: tuple[str, ...] = option(
        ("plain",), "done to each utterance's features", choices=tuple(VARIANTS)
    )
    train_vectors: tuple[int, ...] = option(
        (0,), "train on this many of a speaker's first frames; 0 is all", minimum=0
    )
    seed: int = option(0, "fixes the start of each GMM")


@dataclass(frozen=True)
class Condition:
    features: str
    """The name of an archive's folder."""
    variant: str
    train_vectors: int


@dataclass(frozen=True)
class Sweep:
    speakers: list[str]
    models: dict[tuple[Condition, int], SpeakerGmms]
    """By condition and number of Gaussians."""


class Frames:
    """The named archives, read as the conditions want them."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.archives = {folder.name: Archive(folder) for folder in folders}
        if len(self.archives) < len(folders):
            raise UserError(
                "two feature folders have the same name; results are labelled by it, so rename one"
            )
        self._windows = {folder.name: _delta_windows(folder / SETTINGS_FILE) for folder in folders}

    def count(self, features: str, keys: Iterable[str]) -> int:
        archive = self.archives[features]
        return sum(len(archive[key]) for key in keys if key in archive)

    def read(self, condition: Condition, keys: Iterable[str]) -> dict[str, Floats]:
        """Utterances without features are absent; the tool that made the archive has listed them."""
        archive = self.archives[condition.features]
        shaping = self._windows[condition.features].with_values(VARIANTS[condition.variant])
        return {key: shape_trajectories(archive[key], shaping) for key in keys if key in archive}

    def training(self, condition: Condition, keys: Iterable[str]) -> Floats:
        return np.vstack([*self.read(condition, keys).values()])[: condition.train_vectors or None]


def train_sweep(
    data: DataDir, feats: Sequence[Path], sweep: SweepSettings, gmm: GmmSettings, out: OutputDir, jobs: Jobs
) -> str:
    speakers = {
        speaker: [utterance.id for utterance in utterances]
        for speaker, utterances in data.by_speaker().items()
    }
    frames = Frames(feats)
    counts = {
        name: {speaker: frames.count(name, keys) for speaker, keys in speakers.items()}
        for name in frames.archives
    }
    # Every condition must tell the same speakers apart.
    lacking = {speaker: name for name in counts for speaker, count in counts[name].items() if not count}
    write_skipped(
        out.path,
        {
            key: f"its speaker has no {name} to train on"
            for speaker, name in lacking.items()
            for key in speakers[speaker]
        },
    )
    speakers = {speaker: keys for speaker, keys in speakers.items() if speaker not in lacking}
    if len(speakers) < 2:
        raise UserError("fewer than two speakers have features to train on; were they made for this data?")
    points, notes = _grid({name: [counts[name][key] for key in speakers] for name in counts}, sweep, gmm)
    if not points:
        raise UserError(f"nothing can be trained: {notes[0]}")
    parts = [dict(part) for part in jobs.split(list(speakers.items()))]
    trained = jobs.map(
        _train_part, parts, "train", feats=list(feats), points=points, settings=gmm, seed=sweep.seed
    )
    arrays = {
        "speakers": np.array(list(speakers)),
        "points": np.array([[*astuple(condition), size] for condition, size in points], dtype=str),
    }
    arrays |= {
        f"gmms{index}": np.concatenate([part[index] for part in trained]) for index in range(len(points))
    }
    save_arrays(out.path / MODEL_FILE, KIND, FORMAT_VERSION, arrays)
    write_lines(out.path / NOTES, notes)
    return f"{len(points) * len(speakers)} GMMs of {len(speakers)} speakers in {out.final}"


def load_sweep(folder: Path | str) -> Sweep:
    folder = Path(folder)
    arrays = load_arrays(folder / MODEL_FILE, KIND, FORMAT_VERSION)
    models = {
        (Condition(features, variant, int(vectors)), int(size)): SpeakerGmms.from_array(
            arrays[f"gmms{index}"]
        )
        for index, (features, variant, vectors, size) in enumerate(arrays["points"].tolist())
    }
    return Sweep(arrays["speakers"].tolist(), models)


def _grid(
    counts: Mapping[str, list[int]], sweep: SweepSettings, gmm: GmmSettings
) -> tuple[list[tuple[Condition, int]], list[str]]:
    """The points that the speakers have the frames for, and notes on the others."""
    points, notes = list[tuple[Condition, int]](), []
    for (name, frame_counts), vectors in itertools.product(counts.items(), sweep.train_vectors):
        short = sum(count < vectors for count in frame_counts)
        if short:
            outcome = (
                "so that condition is left out"
                if 2 * short > len(frame_counts)
                else "and use all that they have"
            )
            notes.append(
                f"In {name}, {short} of {len(frame_counts)} speakers have under {vectors} training vectors, "
                f"{outcome}."
            )
        if 2 * short > len(frame_counts):
            continue
        fewest, sizes = (
            min(*frame_counts, vectors or max(frame_counts)),
            sorted(set(sweep.gaussians or [gmm.num_gauss])),
        )
        if too_large := [size for size in sizes if size > fewest]:
            notes.append(
                f"In {name}, a speaker has {fewest} vectors, too few for {too_large[0]} Gaussians or more."
            )
        conditions = [Condition(name, variant, vectors) for variant in dict.fromkeys(sweep.variants)]
        points += itertools.product(conditions, [size for size in sizes if size <= fewest])
    return points, notes


def _train_part(
    speakers: Mapping[str, list[str]],
    feats: list[Path],
    points: list[tuple[Condition, int]],
    settings: GmmSettings,
    seed: int,
) -> list[Floats]:
    """For each point, [speakers, gaussians, weight + means + variances]."""
    frames = Frames(feats)
    models = []
    for condition, size in progress(points, "models"):
        training = (
            (frames.training(condition, keys), rng_for(seed, "gmm", speaker))
            for speaker, keys in speakers.items()
        )
        models.append(
            SpeakerGmms.train(training, replace(settings, num_gauss=size)).as_array().astype(np.float32)
        )
    return models


def _delta_windows(conf: Path) -> TrajectorySettings:
    """Deltas follow the conf that the features were made with."""
    assignments = read_conf(conf) if conf.exists() else ()
    return apply_assignments(
        TrajectorySettings(),
        (assignment for assignment in assignments if assignment.name.endswith("delta-window")),
    )
