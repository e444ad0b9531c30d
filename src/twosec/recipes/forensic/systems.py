"""The systems that turn a case's recordings into vectors: a network if there is one, and supervectors."""

from pathlib import Path

import numpy as np

from twosec.io.conf import Assignment
from twosec.io.output import OutputDir
from twosec.io.text import write_lines
from twosec.models.backends.embedding import Embedding
from twosec.models.subspace.vector_scoring import VectorScorer, VectorSettings
from twosec.system.conf import SystemSettings
from twosec.system.expert import Expert
from twosec.system.feature_confs import network_swaps
from twosec.system.front_ends.base import Speech
from twosec.system.part import Cohort, Part
from twosec.system.recogniser import System

BARE_NETWORK = {
    "narrowband": "true",
    "front-end": "network",
    "features.window-seconds": "2",
    "backend": "embedding",
    "calibration.speakers": "0",
}


def choose_systems(model: Path | None, shipped: Path, bare: System | None, out: OutputDir) -> str:
    """Write network.txt and supervector.txt, each with a system's path or empty. Returns the summary line.

    A `bare` network takes the place of the model's, unless it is the same one.
    """
    networks = System.load(model).networks if model else []
    chosen = {
        "network": model if networks else None,
        "supervector": model if model and not networks else shipped,
    }
    if bare and bare.networks[0].sha256 not in [network.sha256 for network in networks]:
        bare.save(out.path / "network.npz")
        chosen["network"] = out.final / "network.npz"
    for name, path in chosen.items():
        write_lines(out.path / f"{name}.txt", [str(path.absolute())] if path else [])
    used = " and ".join(str(path) for path in chosen.values() if path)
    return f"the vectors come from {used}" + "; `twosec setup` would halve the errors" * (
        not model and not bare
    )


def bare_network(network: str, input_conf: Path | None) -> System:
    """With no background speech to train a back end on, its vectors are left as they are."""
    options = BARE_NETWORK | network_swaps(network, input_conf)
    settings = SystemSettings.from_assignments(Assignment(name, text) for name, text in options.items())
    rate = settings.shared.sample_frequency
    probe = Speech(np.random.default_rng(0).normal(0, 0.05, 2 * rate).astype(np.float32), rate)
    dim = settings.front_ends[0].compute(probe).shape[1]
    backend = Embedding(VectorSettings(), VectorScorer(np.zeros(dim), np.eye(dim), None))
    part = Part(backend, Cohort(np.empty((0, dim + 1)), np.empty((0, dim)), np.empty(0)), dim + 1)
    return System([Expert(settings, [part], np.empty((1, 0, 2)))])
