"""A pretrained ONNX speaker network, which turns each window of filterbank frames into a vector."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from twosec.arrays import Floats, blocks
from twosec.errors import UnusableAudio, UserError
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.features.spectral.trajectories import TrajectorySettings, shape_trajectories
from twosec.io.network import DEFAULT_NETWORK, identify_network, load_network
from twosec.settings import option
from twosec.system.front_ends.base import FrontEnd, Speech

FRAMES_PER_BATCH = 800
"""More would take memory, and no less time."""
# Of a window. Networks are trained on longer speech than that, and do better on it said twice.
REPEATED_BELOW = 0.7

LOG_FILTERBANK = CepstraSettings(num_mel_bins=80, num_ceps=0, use_energy=False, norm_means=True)
MAKERS_INPUTS = {
    "wespeaker": replace(LOG_FILTERBANK, window_type="hamming"),
    "3d-speaker": replace(LOG_FILTERBANK, convention="torchaudio"),
    "nemo": replace(
        LOG_FILTERBANK,
        convention="nemo",
        envelope="slaney",
        low_freq=0.0,
        window_type="hanning",
        remove_dc_offset=False,
        norm_vars=True,
    ),
}
"""What each toolkit trains its networks on, by the `framework` in sherpa-onnx's metadata."""

METADATA_OPTIONS = {
    "sample_rate": "network-rate",
    "feat_dim": "num-mel-bins",
    "window_size_ms": "frame-length",
    "window_stride_ms": "frame-shift",
    "window_type": "window-type",
}
NORMALISES_VARIANCES = {"global-mean": "false", "per_feature": "true"}


@dataclass(frozen=True)
class PretrainedNetwork(CepstraSettings, FrontEnd):
    """The inherited options describe the network's input. Its metadata, if any, fills them in."""

    conf_options: ClassVar[dict[str, str]] = {"network": "config"}

    network: str = option(DEFAULT_NETWORK, "an ONNX file, or a hub id: OWNER/REPOSITORY[@REVISION][:FILE]")
    sha256: str = option("", "of that file; filled in for you, or checked if you give it")
    use_metadata: bool = option(True, "sherpa-onnx's metadata in the file sets the options of the input")
    network_rate: int = option(0, "the rate that the network takes, Hz; 0 is the system's", minimum=0)
    window_seconds: float = option(
        0.0, "a vector for each even window of about this length; 0 gives one in all", minimum=0, maximum=60
    )
    max_frames: int = option(3000, "with no windows, longer speech is embedded in pieces", minimum=100)

    def pinned(self) -> Self:
        network, sha256 = identify_network(self.network)
        pinned = replace(self, network=network, sha256=self.sha256 or sha256)
        if not self.use_metadata:
            return pinned
        metadata = load_network(pinned.network, pinned.sha256).metadata
        if metadata.get("framework") in MAKERS_INPUTS:
            return pinned.with_text(_input_options(network, metadata))
        if (
            CepstraSettings(sample_frequency=self.sample_frequency).as_text().items()
            <= self.as_text().items()
        ):
            raise UserError(
                f"{network} has no metadata that says what input it takes. Name a conf of its input, such "
                "as WeSpeaker's conf/fbank_wespeaker.conf, with --network-config, or in a system's conf "
                "with --features.config"
            )
        return pinned

    def compute(self, speech: Speech) -> Floats:
        """[windows, dim]."""
        frames = self.filterbank(speech)
        if self.window_seconds:
            if speech.seconds < REPEATED_BELOW * self.window_seconds:
                frames = np.tile(frames, (2, 1))
            count = max(round(speech.seconds / self.window_seconds), 1)
            length = max(len(frames) // count, 1)
            return self.embed_windows(frames, range(0, count * length, length), length)
        pieces = np.array_split(shape_trajectories(frames, self), math.ceil(len(frames) / self.max_frames))
        return np.asarray(np.vstack([self._embed(piece[None]) for piece in pieces]).mean(axis=0)[None])

    def filterbank(self, speech: Speech) -> Floats:
        """[frames, bands], one every --frame-shift, before any normalisation along time."""
        return compute_cepstra(speech.samples, speech.rate, self._frame_settings)

    def embed_windows(self, filterbank: Floats, starts: Sequence[int], length: int) -> Floats:
        """[windows, dim], of `length` frames from each of one or more starts, each normalised alone."""
        batches = (
            np.stack([shape_trajectories(filterbank[start : start + length], self) for start in starts[rows]])
            for rows in blocks(len(starts), max(FRAMES_PER_BATCH // length, 1))
        )
        return np.vstack([self._embed(batch) for batch in batches])

    def _embed(self, batch: Floats) -> Floats:
        vectors = load_network(self.network, self.sha256).embed(batch)
        if not np.isfinite(vectors).all():
            raise UnusableAudio(f"the network gives NaN for it; {batch.shape[1]} frames may be too few")
        return np.asarray(vectors, np.float32)

    @cached_property
    def _frame_settings(self) -> CepstraSettings:
        rate = float(self.network_rate or self.sample_frequency)
        return replace(self, sample_frequency=rate, **vars(TrajectorySettings()))


def _input_options(network: str, metadata: Mapping[str, str]) -> dict[str, str]:
    options = MAKERS_INPUTS[metadata["framework"]].as_text()
    del options["sample-frequency"]
    options |= {name: metadata[key] for key, name in METADATA_OPTIONS.items() if key in metadata}
    if options["window-type"] == "hann":
        options["window-type"] = "hanning"
    if "normalize_samples" in metadata and metadata["framework"] != "nemo":
        options["convention"] = "kaldi" if metadata["normalize_samples"] == "0" else "torchaudio"
    # sherpa-onnx's exports of WeSpeaker name no normalisation, though its makers subtract the mean.
    if normalisation := metadata.get("feature_normalize_type"):
        if normalisation not in NORMALISES_VARIANCES:
            raise UserError(
                f"{network} asks for feature_normalize_type={normalisation}, which twosec doesn't know; "
                "describe its input in a conf, with --features.use-metadata=false"
            )
        options["norm-vars"] = NORMALISES_VARIANCES[normalisation]
    return options
