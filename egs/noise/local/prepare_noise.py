#!/usr/bin/env python3
"""Copy the chosen noise recordings as NAME.wav, or generate a steady and an impulsive noise in their place.

Example: local/prepare_noise.py --noise-dir /path/to/noisex92 --noises "f16 babble" data/noise
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.recipes.noise.data import copy_noises, generate_noises


@tool
def main(
    out_dir: OutputDir,
    *,
    noise_dir: Annotated[Path | None, "a folder of noise recordings"] = None,
    noises: Annotated[tuple[str, ...], "names of files in it, with no suffix, or auto"] = ("auto",),
    seed: Annotated[int, "fixes the generated noise"] = 0,
) -> str:
    wanted = () if noises == ("auto",) else noises
    names = (
        copy_noises(noise_dir, wanted, out_dir.path)
        if noise_dir
        else generate_noises(wanted, seed, out_dir.path)
    )
    return f"{', '.join(names)} in {out_dir.final}"
