import csv
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from twosec.errors import UserError
from twosec.evaluation.detection import eer
from twosec.io.data.id_facts import IdFacts
from twosec.io.formats.results import read_results, select
from twosec.io.formats.trials import TrialTable, write_scores, write_trials
from twosec.io.tables import write_table
from twosec.pipeline.evaluate import Evaluation, EvaluationSettings
from twosec.pipeline.scored_trials import load_scored_trials

MODELS = [f"s{n}" for n in range(8)]
TESTS = [f"s{n % 8}-{n}" for n in range(80)]
IS_TARGET = np.arange(8)[:, None] == np.arange(80) % 8
NOISE = np.random.default_rng(0).normal(size=IS_TARGET.shape).round(4)
SCORES = {"weak": NOISE + IS_TARGET, "<b>$strong": NOISE + 3 * IS_TARGET}


@pytest.fixture
def work(tmp_path):
    """Even speakers are female, and the first half of the tests is short."""
    (tmp_path / "test").mkdir()
    write_table(tmp_path / "test/utt2spk", {test: test[:2] for test in TESTS})
    write_table(tmp_path / "test/spk2gender", {model: "fm"[n % 2] for n, model in enumerate(MODELS)})
    write_table(tmp_path / "test/utt2dur", {test: 1 if n < 40 else 3 for n, test in enumerate(TESTS)})
    write_trials(tmp_path / "trials", TrialTable.from_grid(MODELS, TESTS, IS_TARGET))
    for system, scores in SCORES.items():
        (tmp_path / system / "scores").mkdir(parents=True)
        write_scores(tmp_path / system / "scores/test", TrialTable.from_grid(MODELS, TESTS, scores))
    return tmp_path


def evaluate(trials, *scores, skip_unscored=False, **options):
    scored = load_scored_trials(trials, scores, IdFacts(), skip_unscored)
    return Evaluation(scored, IdFacts(), EvaluationSettings(resamples=50, **options))


def test_the_tool_writes_every_table_and_plot(root, work):
    scores = [f"{system}/scores/test" for system in SCORES]
    command = [
        sys.executable,
        root / "steps/evaluate.py",
        "--source=made",
        "--resamples=200",
        "test",
        *scores,
        "out",
    ]
    assert "640 trials, 80 of them targets" in subprocess.check_output(command, cwd=work, text=True)
    results = read_results(work / "out/results.csv")
    assert {(result.test_set, result.source) for result in results} == {("test", "made")}
    assert all(result.low <= result.value <= result.high for result in results)

    def value(**wanted):
        (row,) = select(results, system="weak", **wanted)
        return pytest.approx(row.value / 100, abs=1e-5)

    weak = SCORES["weak"]
    right = weak.argmax(axis=0) == IS_TARGET.argmax(axis=0)
    assert value(experiment="headline", metric="accuracy") == right.mean()
    assert value(experiment="headline", metric="eer") == eer(weak, IS_TARGET)
    assert value(sex="f", metric="eer") == eer(weak[::2, ::2], IS_TARGET[::2, ::2])
    assert value(sex="m", metric="accuracy") == right[1::2].mean()
    assert value(length="3 to 6 s", metric="eer") == eer(weak[:, 40:], IS_TARGET[:, 40:])
    (gain,) = select(results, metric="eer_difference", baseline="weak")
    assert gain.high < 0
    assert float(gain.get("p_value")) < 0.05

    with (work / "out/confusion.csv").open() as file:
        hits = [
            row for row in csv.DictReader(file) if row["system"] == "weak" and row["true"] == row["decided"]
        ]
    assert sum(int(row["tests"]) for row in hits) == right.sum()
    for plot in ("det", "scores", "confusion"):
        assert "<b>$strong" in ElementTree.parse(work / f"out/{plot}.svg").getroot().itertext()


def test_the_order_of_lines_changes_nothing(work):
    before = evaluate(work / "trials", work / "weak/scores/test").results("", "")
    (work / "trials").write_text("\n".join(reversed((work / "trials").read_text().splitlines())))
    after = evaluate(work / "trials", work / "weak/scores/test").results("", "")
    np.testing.assert_allclose(
        *([(result.value, result.low, result.high) for result in rows] for rows in (before, after))
    )


def test_a_partial_list_gives_verification_only(work):
    write_trials(
        work / "test/trials", TrialTable.from_grid(MODELS, TESTS, IS_TARGET).subset(np.arange(0, 640, 3))
    )
    evaluation = evaluate(work / "test", work / "weak/scores/test")
    (headline,) = select(evaluation.results("", ""), experiment="headline")
    assert headline.value / 100 == pytest.approx(eer(SCORES["weak"].ravel()[::3], IS_TARGET.ravel()[::3]))
    assert evaluation.scored.unlisted == 426


def test_unscored_trials_are_an_error_or_are_listed(work):
    write_scores(work / "part", TrialTable.from_grid(MODELS[:-1], TESTS[1:], SCORES["weak"][:-1, 1:]))
    with pytest.raises(UserError, match=r"trials:1: .* no score for s0 s0-0 \(87 of 640 .*--skip-unscored"):
        evaluate(work / "trials", work / "part")
    evaluation = evaluate(work / "trials", work / "weak/scores/test", work / "part", skip_unscored=True)
    assert set(evaluation.scored.unscored) == {"s7", "s0-0"}
    assert [result.value for result in select(evaluation.results("", ""), metric="accuracy_difference")] == [
        0
    ]


def test_unusable_requests_are_refused(work):
    write_scores(work / "swapped", TrialTable.from_grid(TESTS, MODELS, NOISE.T))
    with pytest.raises(UserError, match="the model's before the test's"):
        evaluate(work / "trials", work / "swapped", skip_unscored=True)
    with pytest.raises(UserError, match="the same ids"):
        evaluate(work / "test", work / "swapped")
    with pytest.raises(UserError, match="did you mean weak"):
        evaluate(work / "trials", work / "weak/scores/test", baseline="week")
