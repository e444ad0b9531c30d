#!/usr/bin/env python3
"""The i-vector system on two cores, beside a Kaldi recipe of the same size: 256 Gaussians and 100 factors.

    bench/ivector.py --audio /path/to/LibriSpeech /path/to/kaldi-ivector.sh

First the whole recipe, to scores and to the report. Then the i-vector steps alone, from Kaldi's features
and UBM: statistics, five EM passes, extraction, PLDA and scores. Kaldi's time for those is that of
its `extractor` and `scoring` phases, which add deltas as they read, as its recipes do.

It fails if twosec makes more errors across chapters or if, on either test set, the paired 95 % interval over
speakers shows a loss.

The script takes KALDI_BIN AUDIO_ROOT BACKGROUND_DIR PROTOCOL_DIR OUT_DIR, and prints each phase's seconds.
It runs once, and without mean normalisation, which is both its faster and its more accurate setting.
"""

import itertools
import re
import subprocess
import tempfile
from pathlib import Path

import harness
import numpy as np
import recipe

from twosec.evaluation.detection import eer
from twosec.io.data.id_facts import IdFacts
from twosec.io.formats.kaldi_ark import read_ark
from twosec.io.formats.results import select
from twosec.io.formats.trials import TrialTable, read_scores
from twosec.jobs.pool import Jobs
from twosec.models.backends.ivector import Ivector, IvectorSettings
from twosec.models.background import Label, Session, by_speaker
from twosec.models.gmm import Gmm
from twosec.pipeline.evaluate import Evaluation, EvaluationSettings
from twosec.pipeline.scored_trials import load_scored_trials
from twosec.report.page import Table
from twosec.system.stored_background import StoredBackground, write_shard

TESTS = ("test_same", "test_cross")
KALDI_SCORING = ("cosine", "plda")
JOBS = 2
AS_KALDI = IvectorSettings(scoring="plda", ivector_dim=100, num_iters=5)


def main():
    parser = recipe.parser(__doc__)
    parser.add_argument("script", type=Path, help="Kaldi's recipe")
    options = parser.parse_args()
    if not options.audio:
        parser.error("give --audio the corpus")
    harness.use_cores(2)
    corpus, protocol = options.audio.resolve(), options.protocol.resolve()
    with tempfile.TemporaryDirectory() as folder:
        work, programs = Path(folder), Path(harness.kaldi("ivector-extract")).parent
        command = [
            options.script.resolve(),
            programs,
            corpus,
            protocol / "background",
            protocol,
            work / "kaldi",
        ]
        with_phases = ["bash", "-c", 'CMN=false "$@" >phases', "-", *command]
        timing = harness.time_process(with_phases, cwd=work)
        phases = {
            name: float(seconds)
            for name, seconds, _ in map(str.split, (work / "phases").read_text().splitlines())
        }
        compare_steps(work, harness.Timing(phases["extractor"] + phases["scoring"]), options.repeats)
        compare_recipes(work, corpus, protocol, timing, options.repeats)


def compare_recipes(work, corpus, protocol, kaldi_timing, repeats):
    for title, last_stage in (("Audio to scores", recipe.SCORING_STAGE), ("With the report", 6)):
        folders = (work / f"to{last_stage}-{number}" for number in range(repeats))
        timing = min(
            (
                recipe.audio_to_scores(corpus, protocol, folder, "--stop-stage", last_stage)
                for folder in folders
            ),
            key=lambda timing: timing.seconds,
        )
        harness.report(title, {"twosec": timing, "Kaldi, to scores": kaldi_timing}, "")
    scores = recipe.scores_in(work / f"to{recipe.SCORING_STAGE}-0")
    theirs = {f"Kaldi, {kind}": kaldi_errors(work, kind) for kind in KALDI_SCORING}
    print(error_table({"twosec": errors(read_scores(scores / test) for test in TESTS), **theirs}), end="\n\n")
    check_accuracy(scores, work / "kaldi", protocol)


def check_accuracy(scores, kaldi, protocol):
    """Within a chapter both make a handful of errors, so chance must be told from a real loss."""
    rows, faults = [], []
    for test, kind in itertools.product(TESTS, KALDI_SCORING):
        facts = IdFacts.read([protocol / test])
        scored = load_scored_trials(protocol / test, [kaldi / f"{kind}_{test}", scores / test], facts, False)
        paired = select(
            Evaluation(scored, facts, EvaluationSettings()).results(test, ""), experiment="paired"
        )
        for metric, sign in (("accuracy", -1), ("eer", 1)):
            (row,) = select(paired, metric=f"{metric}_difference")
            least_loss, most_loss = sorted([sign * row.low, sign * row.high])
            finding = "worse" if least_loss > 0 else "better" if most_loss < 0 else "level"
            rows.append(
                (test, kind, metric, f"{row.value:+.2f}", f"{row.low:+.2f} to {row.high:+.2f}", finding)
            )
            # Across chapters there are errors enough to ask for no loss at all.
            if finding == "worse" or (test == "test_cross" and sign * row.value > 0):
                faults.append(f"{metric} on {test}, against Kaldi's {kind}")
    print(
        Table(
            ("twosec less Kaldi", "scoring", "metric", "points", "95 % interval", ""), rows, labels=3
        ).as_text()
    )
    if faults:
        raise SystemExit(f"twosec is less accurate: {'; '.join(faults)}")


def compare_steps(work, kaldi_timing, repeats):
    ubm, scores = read_kaldi_gmm(work / "kaldi/dubm"), {}
    speakers = [list(sessions) for _, sessions in by_speaker(kaldi_features(work, "background"))]
    parts = enumerate(Jobs(JOBS).split(speakers))
    shards = [write_shard(work / f"{job}.npy", itertools.chain(*part)) for job, part in parts]
    enrolment, tests = kaldi_features(work, "enroll"), {test: kaldi_features(work, test) for test in TESTS}

    def twosec():
        backend = Ivector.train_with(ubm, AS_KALDI, StoredBackground(shards, jobs=Jobs(JOBS)))
        models = {
            name: backend.enroll([frames for _, frames in sessions])
            for name, sessions in by_speaker(enrolment)
        }
        for test, sessions in tests.items():
            grid = backend.score(
                np.stack([*models.values()]), backend.prepare([frames for _, frames in sessions])
            )
            scores[test] = TrialTable.from_grid([*models], [label.id for label, _ in sessions], grid)

    timings = harness.race({"twosec": lambda: harness.time_call(twosec)}, repeats)
    table = error_table({"twosec, plda": errors(scores.values()), "Kaldi, plda": kaldi_errors(work, "plda")})
    harness.report("I-vector training and extraction", timings | {"Kaldi": kaldi_timing}, table)


def kaldi_features(work, name):
    mfcc, voiced = (f"ark:cat {name}.1.{kind} {name}.2.{kind} |" for kind in ("mfcc", "vad"))
    for program, *arguments in (
        ("add-deltas", "--delta-order=1", mfcc, "ark:deltas"),
        ("select-voiced-frames", "ark:deltas", voiced, "ark:selected"),
    ):
        harness.time_process([harness.kaldi(program), *arguments], cwd=work / "kaldi")
    return [
        Session(Label(key, speaker_of(key), speaker_of(key), key), frames)
        for key, frames in read_ark(work / "kaldi/selected")
    ]


def read_kaldi_gmm(path):
    text = subprocess.check_output(
        [harness.kaldi("gmm-global-copy"), "--binary=false", path, "-"], stderr=subprocess.DEVNULL, text=True
    )
    weights, scaled_means, precisions = (
        np.loadtxt(re.search(rf"<{tag}>\s*\[(.*?)\]", text, re.DOTALL)[1].splitlines())
        for tag in ("WEIGHTS", "MEANS_INVVARS", "INV_VARS")
    )
    return Gmm(weights, scaled_means / precisions, 1 / precisions)


def speaker_of(utterance):
    return utterance.partition("-")[0]


def kaldi_errors(work, kind):
    return errors(read_scores(work / f"kaldi/{kind}_{test}") for test in TESTS)


def errors(tables):
    """[test sets, 2]: identification error and EER, in percent."""
    rows = []
    for table in tables:
        scores = np.full((len(table.models), len(table.tests)), np.nan)
        scores[table.model_of, table.test_of] = table.values
        is_target = np.equal.outer(table.models, [*map(speaker_of, table.tests)])
        rows.append((np.mean(scores.argmax(axis=0) != is_target.argmax(axis=0)), eer(scores, is_target)))
    return 100 * np.array(rows)


def error_table(systems):
    rows = [
        (name, *(f"{error:.1f} / {rate:.2f}" for error, rate in figures)) for name, figures in systems.items()
    ]
    return Table(("error % / EER %", *TESTS), rows).as_text()


if __name__ == "__main__":
    main()
