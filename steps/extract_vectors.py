#!/usr/bin/env python3
"""Write a unit vector for each utterance: supervectors, i-vectors or a network's embeddings.

The vectors of a system's parts are joined. `utils/export_ark.py --vectors=true` converts them for Kaldi.

Example: steps/extract_vectors.py exp/ivector/system.npz data/test exp/ivector/vectors/test
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.systems import extract_vectors


@tool
def main(
    system_file: Path,
    data_dir: Path,
    out_dir: OutputDir,
    jobs: Jobs,
    *,
    feats: Annotated[Path | None, "its features, from compute_trial_feats.py; else they are computed"] = None,
) -> str:
    return extract_vectors(system_file, read_data_dir(data_dir), feats, out_dir, jobs)
