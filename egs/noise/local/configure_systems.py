#!/usr/bin/env python3
"""As steps/configure_systems.py, for the recipe's two systems. The paper's trains on its 20 speakers.

Example: local/configure_systems.py conf/paper.conf conf/systems/robust.conf data exp
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.pipeline.system_plan import plan_systems
from twosec.system.feature_confs import network_swaps


@tool
def main(
    paper_conf: Path,
    robust_conf: Path,
    data_dir: str,
    exp_dir: str,
    *,
    mfcc_config: Annotated[
        Path | None, "a conf of steps/compute_mfcc.py, for every part with cepstra"
    ] = None,
    nrd_config: Annotated[Path | None, "a conf of steps/compute_nrd.py, for every part with NRD"] = None,
    network: Annotated[str, "an ONNX file or a hub id, for every part with a network"] = "",
    network_config: Annotated[Path | None, "a conf of that network's input, if it has no metadata"] = None,
) -> str:
    chosen = [(paper_conf, Path(data_dir, "ubm")), (robust_conf, Path(data_dir, "speech/background"))]
    return plan_systems(
        chosen, mfcc_config, nrd_config, 0, Path(exp_dir), network_swaps(network, network_config)
    )
