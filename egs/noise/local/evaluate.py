#!/usr/bin/env python3
"""One system's error rates in each condition and at each test length, with DET plots.

CLEAN_DIR has the tests before any noise. SCORED are pairs: a test directory, then its score file.

Example: local/evaluate.py data/test_clean data/test_f16_4 exp/paper/scores/test_f16_4 exp/results/paper
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.errors import UserError
from twosec.io.data.id_facts import IdFacts
from twosec.io.formats.results import RESULTS, write_results
from twosec.io.output import OutputDir
from twosec.io.output.fingerprint import is_current
from twosec.recipes.noise.report import write_det_plots
from twosec.recipes.noise.results import NoiseEvaluation


@tool
def main(
    clean_dir: Path,
    scored: list[Path],
    out_dir: OutputDir,
    *,
    system: Annotated[str, "its name in the results"] = "",
    baseline: Annotated[Path | None, "exp/SYSTEM/scores of a system to pair it against"] = None,
    source: Annotated[str, "the corpus's name in the results"] = "",
    seed: Annotated[int, "fixes the draws of speakers for the intervals"] = 0,
) -> str:
    if len(scored) % 2:
        raise UserError("SCORED takes pairs: a test directory, then its score file")
    pairs = dict(zip(scored[::2], scored[1::2], strict=True))
    facts = IdFacts.read([clean_dir])
    evaluation = NoiseEvaluation(pairs, facts, system, source, seed)
    results = evaluation.results()
    if baseline:
        fingerprints: dict[str, str] = {}
        files = {folder: baseline / scores.name for folder, scores in pairs.items()}
        current = {
            folder: file for folder, file in files.items() if file.exists() and is_current(file, fingerprints)
        }
        results += evaluation.paired_with(NoiseEvaluation(current, facts, baseline.parent.name, source, seed))
    write_results(out_dir.path / RESULTS, results)
    write_det_plots(evaluation, out_dir.path)
    return f"{len(pairs)} conditions in {out_dir.final}"
