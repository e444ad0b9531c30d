"""A pretrained ONNX speaker network, which turns filterbank frames into one vector."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UnusableAudio
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.io.network import identify_network, load_network
from twosec.settings import option
from twosec.system.front_ends.base import FrontEnd, Speech


@dataclass(frozen=True)
class PretrainedNetwork(CepstraSettings, FrontEnd):
    """The inherited options describe the network's input; conf/systems/embedding.conf has WeSpeaker's."""

    network: str = option("", "an ONNX file, or a Hugging Face id: OWNER/REPOSITORY[@REVISION][:FILE]")
    sha256: str = option("", "of that file; filled in for you, or checked if you give it")
    max_frames: int = option(3000, "longer speech is embedded in pieces, which bounds memory", minimum=100)

    def pinned(self) -> Self:
        network, sha256 = identify_network(self.network)
        return replace(self, network=network, sha256=self.sha256 or sha256)

    def compute(self, speech: Speech) -> Floats:
        network, frames = (
            load_network(self.network, self.sha256),
            compute_cepstra(speech.samples, speech.rate, self),
        )
        pieces = np.array_split(frames, math.ceil(len(frames) / self.max_frames))
        vectors = np.stack([network.embed(piece) for piece in pieces])
        if not np.isfinite(vectors).all():
            raise UnusableAudio(f"the network gives NaN for it; {speech.seconds:.2f} s may be too short")
        return np.asarray(vectors.mean(axis=0, keepdims=True), np.float32)
