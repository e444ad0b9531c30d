#!/usr/bin/env python3
"""Evaluate systems' scores on one set of trials: verification, identification, intervals and plots.

TRIALS is a trial list (ours, Kaldi's or VoxCeleb's) or a test data directory. Of several SCORES files,
each is also compared with the first. OUT_DIR gets results.csv, confusion.csv and the plots.

Example: steps/evaluate.py --enroll data/enroll data/test exp/{gmm,best}/scores/test exp/evaluation/test
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.data.id_facts import IdFacts
from twosec.io.output import OutputDir
from twosec.pipeline.evaluate import Evaluation, EvaluationSettings
from twosec.pipeline.scored_trials import load_scored_trials
from twosec.report.evaluation import write_evaluation


@tool
def main(
    trials: Path,
    scores: list[Path],
    out_dir: OutputDir,
    settings: EvaluationSettings,
    *,
    data: Annotated[
        Path | None, "a directory with the tests' utt2spk, spk2gender, utt2dur or segments"
    ] = None,
    enroll: Annotated[Path | None, "the same for the models"] = None,
    skip_unscored: Annotated[
        bool, "leave out, list and count trials with no score; else they are errors"
    ] = False,
    test_set: Annotated[str, "its name in the results; by default from TRIALS"] = "",
    source: Annotated[str, "the corpus's name in the results"] = "",
    plots: Annotated[bool, "draw det, scores and confusion, each as .svg and .pdf with a .csv"] = True,
) -> str:
    facts = IdFacts.read(filter(None, [enroll, trials if trials.is_dir() else None, data]))
    evaluation = Evaluation(load_scored_trials(trials, scores, facts, skip_unscored), facts, settings)
    test_set = test_set or (trials.absolute().parent if trials.name == "trials" else trials.absolute()).name
    return write_evaluation(evaluation, test_set, source, out_dir, plots)
