"""Pretrained ONNX speaker networks, from a file, the Hugging Face hub or a model that carries its own."""

import functools
import hashlib
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.io.folders import home
from twosec.io.output.fingerprint import file_sha256

DEFAULT_NETWORK = (
    "csukuangfj/speaker-embedding-models@0743f301363dec56491a490f6d6cbc9d67f9a3bf"
    ":3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
)
"""3D-Speaker's CAM++ (Apache-2.0), as sherpa-onnx exports it."""
PINNED_SHA256 = {DEFAULT_NETWORK: "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2"}
NETWORK_FILE = "network.onnx"
"""In a model's folder, beside the system that uses it."""

REWRITE_VERSION = 1
"""Raise it with any change to what `network_graph` writes."""
# Shorter than a segment of CAM++'s gates, and ending in part of a second one.
PROBE_FRAMES = (75, 263)
PROBE_TOLERANCE = 1e-4

_HUB_ID = re.compile(r"(?P<repository>\w[\w.-]*/[\w.-]+)(@(?P<revision>[\w.-]+))?(:(?P<file>.+))?")
_carried: dict[str, "Network"] = {}


class Network:
    """Maps features [batch, frames, bands], its only input, to vectors [batch, dim], its first output.

    NeMo's exports take [batch, bands, frames] and the lengths, and their vectors are the second output.
    """

    def __init__(self, name: str, content: Path | bytes) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # jobs already fill the cores
        options.log_severity_level = 4  # failures come as exceptions anyway
        self.name = name
        try:
            self._session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no other base
            raise UserError(f"{name} is not an ONNX model that can be loaded: {error}") from None
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self._inputs = self._session.get_inputs()
        ranks = [len(given.shape) for given in self._inputs]
        self._is_nemo = self.metadata.get("framework") == "nemo" and ranks == [3, 1]
        if ranks != [3] and not self._is_nemo:
            found = ", ".join(f"{given.name} {given.shape}" for given in self._inputs)
            raise UserError(f"{name} should take one input of [batch, frames, bands], but takes {found}")

    def agrees_with(self, other: "Network") -> bool:
        bands = self._inputs[0].shape[1 if self._is_nemo else 2]
        for frames in PROBE_FRAMES:
            probe = np.random.default_rng(0).standard_normal((2, frames, bands), np.float32)
            ours, theirs = self.embed(probe), other.embed(probe)
            if not np.linalg.norm(ours - theirs) < PROBE_TOLERANCE * np.linalg.norm(ours):
                return False
        return True

    def embed(self, features: Floats) -> Floats:
        """[batch, frames, bands] to [batch, dim]."""
        batch, frames, _ = features.shape
        if batch > 1 and self._inputs[0].shape[0] == 1:
            return np.vstack([self.embed(window[None]) for window in features])
        values = [features.swapaxes(1, 2), np.full(batch, frames, np.int64)] if self._is_nemo else [features]
        feed = {given.name: value for given, value in zip(self._inputs, values, strict=True)}
        try:
            return np.reshape(self._session.run(None, feed)[1 if self._is_nemo else 0], (batch, -1))
        except Exception as error:
            failure = f"{self.name} takes {self._inputs[0].shape} and failed on {list(values[0].shape)}"
            reason = " ".join(str(error).split())
            raise UserError(f"{failure}; check --features.num-mel-bins: {reason}") from None


def carry_network(name: str, sha256: str, read: Callable[[], bytes]) -> None:
    """From now on, the network with this sum is the one that `read` gives, wherever it first came from."""
    if sha256 not in _carried:
        _carried[sha256] = _fastest(name, sha256, read())


def read_network(path: Path, sha256: str) -> bytes:
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != sha256.lower():
        raise _other_network(str(path), sha256)
    return content


@functools.cache
def load_network(name: str, sha256: str) -> Network:
    """Any file but the one with this sum is refused, since vectors of two networks can't be compared."""
    if sha256 in _carried:
        return _carried[sha256]
    path = locate_network(name)[1]
    found = file_sha256(path)
    if sha256 and found != sha256.lower():
        raise _other_network(name, sha256)
    return _fastest(name, found, path)


def _fastest(name: str, sha256: str, content: Path | bytes) -> Network:
    """The network, from a faster graph if it has one that gives the same vectors.

    Rewriting and checking take a second, so the result is kept in the user's data folder. An empty file there
    means that the rewriting failed. Where nothing can be kept, the network runs as it is.
    """
    import onnxruntime

    kept = home() / ".networks" / f"{sha256.lower()}-{REWRITE_VERSION}-{onnxruntime.__version__}.onnx"
    with suppress(OSError, UserError):  # absent or damaged, so it is made anew
        return Network(name, kept if kept.stat().st_size else content)
    network, graph = Network(name, content), content if isinstance(content, bytes) else content.read_bytes()
    if b"AveragePool" not in graph:  # so it has no gates to rewrite, and nothing need be kept
        return network
    with suppress(OSError, ImportError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as drafts:
            (draft := Path(drafts, kept.name)).write_bytes(_faster_graph(network, graph))
            for earlier in set(kept.parent.glob(f"{sha256.lower()}-*")) - {kept}:
                earlier.unlink(missing_ok=True)
            draft.replace(kept)
        return Network(name, kept) if kept.stat().st_size else network
    return network


def _faster_graph(network: Network, content: bytes) -> bytes:
    from twosec.io.network_graph import rewritten

    with suppress(Exception):  # whatever is odd about a graph, it can still run as it is
        graph = rewritten(content)
        if graph and network.agrees_with(Network(network.name, graph)):
            return graph
    return b""


def identify_network(name: str) -> tuple[str, str]:
    """A name that finds the same file from any folder, and the file's SHA-256."""
    full_name, path = locate_network(name)
    sha256 = file_sha256(path)
    if sha256 != PINNED_SHA256.get(full_name, sha256):
        raise UserError(
            f"the download of {name} has SHA-256 {sha256}, not {PINNED_SHA256[full_name]}; "
            f"delete {path.resolve()} and try again"
        )
    return full_name, sha256


def locate_network(name: str) -> tuple[str, Path]:
    """`name` is a file, or a hub id, OWNER/REPOSITORY[@REVISION][:FILE], which is downloaded once."""
    if (path := Path(name).expanduser().absolute()).is_file():
        return str(path), path
    hub_id = _HUB_ID.fullmatch(name)
    if not hub_id or (name.endswith(".onnx") and not hub_id["file"]):
        raise UserError(
            f"the network {name!r} is neither a file nor a Hugging Face id, OWNER/REPOSITORY[:FILE]"
        )
    import huggingface_hub as hub

    repository, revision = hub_id["repository"], hub_id["revision"]
    try:
        listed = [] if hub_id["file"] else hub.list_repo_files(repository, revision=revision)
        files = [hub_id["file"]] if hub_id["file"] else [file for file in listed if file.endswith(".onnx")]
        if len(files) == 1:
            path = Path(hub.hf_hub_download(repository, files[0], revision=revision))
            return f"{name.partition(':')[0]}:{files[0]}", path
    except Exception as error:  # its type depends on the HTTP library that the hub's version uses
        reason = str(error.__cause__ or error).strip().partition("\n")[0]
        remedy = "fetch the file yourself, and give its path as --network"
        raise UserError(f"can't download {name} ({reason}); {remedy}") from None
    raise UserError(f"{name} has {len(files)} ONNX files, {files}; name one, as {name}:FILE")


def _other_network(name: str, sha256: str) -> UserError:
    return UserError(f"{name} is not the network with SHA-256 {sha256}; restore it, or train and enrol again")
