#!/usr/bin/env python3
"""Settle which systems make a case's vectors: a network if there is one, and beside it supervectors.

Example: local/choose_systems.py --network campplus.onnx model/calls.npz exp/systems
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.recipes.forensic.systems import bare_network, choose_systems


@tool
def main(
    shipped: Path,
    out_dir: OutputDir,
    *,
    model: Annotated[Path | None, "a system.npz; one with no network takes the place of SHIPPED"] = None,
    network: Annotated[str, "an ONNX file or hub id"] = "",
    network_config: Annotated[Path | None, "that network's input, if its metadata doesn't say"] = None,
) -> str:
    return choose_systems(model, shipped, bare_network(network, network_config) if network else None, out_dir)
