"""Pretrained ONNX networks, from a file or the Hugging Face hub. They need the `neural` extra."""

import functools
import importlib
import re
from pathlib import Path
from typing import Any

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.io.output.fingerprint import file_sha256

_HUB_ID = re.compile(r"(?P<repository>\w[\w.-]*/[\w.-]+)(@(?P<revision>[\w.-]+))?(:(?P<file>.+))?")


class Network:
    """Maps features [batch, frames, bands], its only input, to vectors [batch, dim], its first output."""

    def __init__(self, path: Path) -> None:
        runtime = _neural_module("onnxruntime")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # jobs already fill the cores
        options.log_severity_level = 4  # failures come as exceptions anyway
        self.path = path
        try:
            self._session = runtime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no other base
            raise UserError(f"{path} is not an ONNX model that can be loaded: {error}") from None
        inputs = self._session.get_inputs()
        if len(inputs) != 1 or len(inputs[0].shape) != 3:
            found = ", ".join(f"{one.name} {one.shape}" for one in inputs)
            raise UserError(f"{path} should take one input of [batch, frames, bands], but takes {found}")
        self._input = inputs[0]

    def embed(self, features: Floats) -> Floats:
        """[frames, bands] to [dim]."""
        try:
            return np.ravel(self._session.run(None, {self._input.name: features[None]})[0])
        except Exception as error:
            failure = f"{self.path} takes {self._input.shape} and failed on {[1, *features.shape]}"
            reason = " ".join(str(error).split())
            raise UserError(f"{failure}; check --features.num-mel-bins: {reason}") from None


@functools.cache
def load_network(name: str, sha256: str) -> Network:
    """Any file but the one with this sum is refused, since vectors of two networks can't be compared."""
    path = _locate(name)[1]
    if sha256 and file_sha256(path) != sha256.lower():
        raise UserError(
            f"{name} is not the network with SHA-256 {sha256}; restore it, or train and enrol again"
        )
    return Network(path)


def identify_network(name: str) -> tuple[str, str]:
    """A name that finds the same file from any folder, and the file's SHA-256."""
    full_name, path = _locate(name)
    return full_name, file_sha256(path)


def _locate(name: str) -> tuple[str, Path]:
    """`name` is a file, or a hub id, OWNER/REPOSITORY[@REVISION][:FILE], which is downloaded once."""
    if (path := Path(name).expanduser().absolute()).is_file():
        return str(path), path
    hub_id = _HUB_ID.fullmatch(name)
    if not hub_id or (name.endswith(".onnx") and not hub_id["file"]):
        raise UserError(
            f"the network {name!r} is neither a file nor a Hugging Face id, OWNER/REPOSITORY[:FILE]"
        )
    hub, repository, revision = _neural_module("huggingface_hub"), hub_id["repository"], hub_id["revision"]
    try:
        listed = [] if hub_id["file"] else hub.list_repo_files(repository, revision=revision)
        files = [hub_id["file"]] if hub_id["file"] else [file for file in listed if file.endswith(".onnx")]
        if len(files) == 1:
            path = Path(hub.hf_hub_download(repository, files[0], revision=revision))
            return f"{name.partition(':')[0]}:{files[0]}", path
    except Exception as error:  # its type depends on the HTTP library that the hub's version uses
        reason = str(error.__cause__ or error).strip().partition("\n")[0]
        remedy = "fetch the file yourself, and give its path as --features.network"
        raise UserError(f"can't download {name} ({reason}); {remedy}") from None
    raise UserError(f"{name} has {len(files)} ONNX files, {files}; name one, as {name}:FILE")


def _neural_module(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise UserError(f"a pretrained network needs {name}: pip install 'twosec[neural]'") from None
