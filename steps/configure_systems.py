#!/usr/bin/env python3
"""Write each system's conf with any feature conf swapped, and say which features and UBMs systems can share.

SYSTEMS lists names of confs in conf/systems, or conf files. EXP_DIR gets the list `systems`, and for each
NAME/system.conf and NAME/paths.sh. A system with a swapped conf is named SYSTEM+CONF.

Example: steps/configure_systems.py --mfcc-config conf/mfcc_kaldi.conf "gmm-ubm ivector" exp
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.pipeline.system_plan import find_confs, plan_systems
from twosec.system.feature_confs import network_swaps


@tool
def main(
    systems: list[str],
    exp_dir: str,
    *,
    mfcc_config: Annotated[
        Path | None, "a conf of steps/compute_mfcc.py, for every part with cepstra"
    ] = None,
    nrd_config: Annotated[Path | None, "a conf of steps/compute_nrd.py, for every part with NRD"] = None,
    network: Annotated[str, "an ONNX file or a hub id, for every part with a network"] = "",
    network_config: Annotated[Path | None, "a conf of that network's input, if it has no metadata"] = None,
    sample_frequency: Annotated[int, "Hz; 0 takes each conf's"] = 0,
    background: Annotated[str, "the data directory that they train on"] = "data/background",
    first_background: Annotated[str, "the one that the first system trains on, if it has its own"] = "",
    conf_dir: Annotated[str, "a folder to look for conf files in, before this one"] = ".",
) -> str:
    first, *others = (conf for listing in systems for conf in find_confs(listing, [Path(conf_dir), Path()]))
    chosen = [(first, Path(first_background or background)), *((conf, Path(background)) for conf in others)]
    return plan_systems(
        chosen,
        mfcc_config,
        nrd_config,
        sample_frequency,
        Path(exp_dir),
        network_swaps(network, network_config),
    )
