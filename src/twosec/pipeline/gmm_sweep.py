"""The thesis's recogniser, one GMM a speaker, trained at every point of a grid of conditions and sizes."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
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
from twosec.models.gmm import Gmm
from twosec.models.gmm.training import GmmSettings, train_gmm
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
    gaussians: tuple[int, ...] = option(
        (), "sizes to try; none is the GMM conf's own", minimum=1, maximum=16384
    )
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


Sweep = dict[tuple[Condition, int], dict[str, Gmm]]
"""By condition and number of Gaussians, each speaker's model."""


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


def train_sweep(
    data: DataDir, feats: Sequence[Path], sweep: SweepSettings, gmm: GmmSettings, out: OutputDir, jobs: Jobs
) -> str:
    speakers = {speaker: [one.id for one in own] for speaker, own in data.by_speaker().items()}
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
        "points": np.array(
            [[one.features, one.variant, one.train_vectors, size] for one, size in points], dtype=str
        ),
    }
    arrays |= {
        f"gmms{index}": np.concatenate([part[index] for part in trained]) for index in range(len(points))
    }
    save_arrays(out.path / MODEL_FILE, KIND, FORMAT_VERSION, arrays)
    write_lines(out.path / NOTES, notes)
    return f"{len(points) * len(speakers)} GMMs of {len(speakers)} speakers in {out.final}"


def load_sweep(folder: Path) -> Sweep:
    arrays = load_arrays(folder / MODEL_FILE, KIND, FORMAT_VERSION)
    return {
        (Condition(features, variant, int(vectors)), int(size)): {
            speaker: Gmm(rows[:, 0], *np.hsplit(rows[:, 1:], 2))
            for speaker, rows in zip(arrays["speakers"].tolist(), arrays[f"gmms{index}"], strict=True)
        }
        for index, (features, variant, vectors, size) in enumerate(arrays["points"].tolist())
    }


def _grid(
    counts: Mapping[str, list[int]], sweep: SweepSettings, gmm: GmmSettings
) -> tuple[list[tuple[Condition, int]], list[str]]:
    """The points that the speakers have the frames for, and notes on the others."""
    points, notes = list[tuple[Condition, int]](), []
    for (name, own), vectors in itertools.product(counts.items(), sweep.train_vectors):
        short = sum(count < vectors for count in own)
        if short:
            outcome = (
                "so that condition is left out" if 2 * short > len(own) else "and use all that they have"
            )
            notes.append(
                f"In {name}, {short} of {len(own)} speakers have under {vectors} training vectors, {outcome}."
            )
        if 2 * short > len(own):
            continue
        fewest, sizes = min(*own, vectors or max(own)), sorted(set(sweep.gaussians or [gmm.num_gauss]))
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
    models: list[list[Floats]] = [[] for _ in points]
    for speaker, keys in progress(speakers.items(), "speakers"):
        own = {one: np.vstack([*frames.read(one, keys).values()]) for one in {one for one, _ in points}}
        for stack, (condition, size) in zip(models, points, strict=True):
            training = own[condition][: condition.train_vectors or None]
            gmm = train_gmm(
                training, settings.with_values({"num-gauss": size}), rng_for(seed, "gmm", speaker)
            )
            stack.append(np.column_stack([gmm.weights, gmm.means, gmm.variances]))
    return [np.array(stack, dtype=np.float32) for stack in models]


def _delta_windows(conf: Path) -> TrajectorySettings:
    """Deltas follow the conf that the features were made with."""
    assignments = read_conf(conf) if conf.exists() else ()
    return apply_assignments(
        TrajectorySettings(), (one for one in assignments if one.name.endswith("delta-window"))
    )
