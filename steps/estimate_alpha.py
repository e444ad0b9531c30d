#!/usr/bin/env python3
"""Say how impulsive recordings are, by McCulloch's estimate of alpha: 2 is Gaussian, and 1 is Cauchy.

Each AUDIO is a file, a folder of files or a data directory. A changing level lowers alpha as impulses do.

Example: steps/estimate_alpha.py /path/to/noisex92
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.formats.results import RESULTS, write_results
from twosec.io.output import OutputDir
from twosec.io.tables import write_skipped
from twosec.pipeline.impulsiveness import estimate_alphas
from twosec.report.page import Table


@tool
def main(
    audio: list[Path],
    *,
    out_dir: Annotated[OutputDir | None, "also write results.csv here"] = None,
    source: Annotated[str, "the corpus's name in it"] = "",
) -> str:
    results, skipped = estimate_alphas(audio, source)
    if out_dir:
        write_results(out_dir.path / RESULTS, results)
        write_skipped(out_dir.path, skipped)
    rows = [(one.test_set, f"{one.value:.3f}", one.trials) for one in results]
    lines = [f"{len(rows)} recording(s)", Table(("recording", "alpha", "samples"), rows).as_text()]
    return "\n".join([*lines, *(f"left out {name}: {reason}" for name, reason in skipped.items())])
