"""Gathering the results of several runs: paired tests between confs, seeds, and tables."""

import os

import numpy as np
import pytest
from programs import run
from scipy.stats import ttest_rel

from twosec.errors import UserError
from twosec.io.formats.results import RESULTS, Result, read_results, save_results, select
from twosec.io.output import OutputFile
from twosec.io.output.fingerprint import Stamp, fingerprint, stamp_path
from twosec.pipeline.result_rows import Measurement, ResultRows
from twosec.report.findings import gather
from twosec.report.page import Page
from twosec.report.publish import publish
from twosec.report.tables import headline_table, pivot

SPEAKERS = np.arange(40).repeat(50)


def decisions(gain, seed):
    """Speakers differ far more than confs do, which only a paired test sees through."""
    skill = np.linspace(0.2, 0.8, 40)[SPEAKERS]
    return np.random.default_rng(seed).random(len(SPEAKERS)) < skill + gain


def stamp(output, seed, is_folder=True):
    path = stamp_path(output, is_folder)
    path.parent.mkdir(exist_ok=True)
    Stamp("key", "tool.py", {"seed": str(seed)}).write(path)


def write_run(folder, systems, written_at, seed=0):
    folder.mkdir()
    rows = [
        ResultRows("headline", system, "test").row("accuracy", Measurement.mean(correct, SPEAKERS, seed))
        for system, correct in systems.items()
    ]
    save_results(folder, rows)
    os.utime(folder / RESULTS, (written_at, written_at))
    stamp(folder, seed)
    return folder


def published(folders, tmp_path):
    outputs = OutputFile(tmp_path / "exp/results.csv"), OutputFile(tmp_path / "exp/report.html")
    with outputs[0].drafting(), outputs[1].drafting():
        printed = publish(Page("title", ""), gather(folders), *outputs)
        return printed, read_results(outputs[0].path), outputs[1].path.read_text()


def test_confs_are_paired_with_the_oldest_as_students_paired_test_has_it(tmp_path):
    first, better, untouched = decisions(0, 1), decisions(0.06, 2), decisions(0, 3)
    folders = [
        write_run(tmp_path / "a", {"new": better, "nrd": untouched}, written_at=2),
        write_run(tmp_path / "b", {"old": first, "nrd": untouched}, written_at=1),
    ]
    printed, results, _ = published(folders, tmp_path)
    assert [row.system for row in results] == ["new", "nrd", "old", "new"]
    new, _, old, difference = results
    expected = ttest_rel(*(100 * correct.reshape(40, 50).mean(axis=1) for correct in (better, first)))
    assert (difference.low, difference.high) == pytest.approx(expected.confidence_interval(), abs=0.5)
    assert difference.get("baseline") == "old" and difference.low > 0 and new.low < old.high
    assert f"{difference.value:+.2f}" in printed and "seed" not in printed.partition("\n")[2]


def test_with_nothing_current_the_error_names_the_earlier_output_that_is_stale(tmp_path):
    voices, run_folder = tmp_path / "other run/voices", write_run(tmp_path / "a", {"gmm": decisions(0, 1)}, 1)
    stamp_path(voices, True).parent.mkdir(parents=True)
    Stamp("key", "tool.py", {}, inputs={str(tmp_path / "lists"): "changed since"}).write(
        stamp_path(voices, True)
    )
    Stamp("key", "tool.py", {}, inputs={str(voices): fingerprint(voices)}).write(stamp_path(run_folder, True))
    with pytest.raises(UserError, match=r"out of date, as .*other run/voices is"):
        gather([run_folder])


def test_one_system_with_two_figures_is_told_apart_by_its_run(tmp_path):
    findings = gather([write_run(tmp_path / f"run{n}", {"nrd": decisions(0, n)}, n) for n in (1, 2)])
    for table in headline_table(findings.results), pivot(findings.results, ["system"], "metric"):
        assert [row[table.header.index("run")] for row in table.rows] == ["run1", "run2"]
    assert [pair.baseline.system for pair in findings.conf_pairs] == ["nrd, run1"]


def test_rows_of_another_seed_are_marked_and_not_paired(tmp_path):
    folders = [write_run(tmp_path / f"run{n}", {f"conf{n}": decisions(0, n)}, n, seed=n) for n in (1, 2)]
    printed, results, page = published(folders, tmp_path)
    assert [(row.system, row.get("seed")) for row in results] == [("conf1", "1"), ("conf2", "2")]
    assert "| seed |" in printed
    assert all("--seed 1 made conf1; --seed 2 made conf2" in text for text in (printed, page))


def test_one_evaluation_keeps_the_seed_of_each_score_file(tmp_path):
    (tmp_path / "trials").write_text("a x target\nb x nontarget\na y nontarget\nb y target\n")
    for seed in (3, 4):
        (scores := tmp_path / f"system{seed}/scores/test").parent.mkdir(parents=True)
        scores.write_text("a x 1\nb x 0\na y 0\nb y 1\n")
        stamp(scores, seed, is_folder=False)
    files = sorted(tmp_path.glob("*/scores/test"))
    run("steps/evaluate.py", "--plots=false", "--seed=4", tmp_path / "trials", *files, tmp_path / "out")
    rows = select(gather([tmp_path / "out"]).results, metric="eer")
    assert [(row.system, row.get("seed")) for row in rows] == [("system3", "3"), ("system4", "4")]


def test_a_pivot_sorts_numbers_by_size_and_leaves_gaps_empty():
    cells = [("b10", "2.0", 1), ("b9", "1.75", 2), ("b10", "1.75", 3)]
    table = pivot([Result("", *labels, "", value) for *labels, value in cells], ["system"], "test_set")
    assert (table.header, table.rows) == (
        ["system", "1.75", "2.0"],
        [["b9", "2.0", ""], ["b10", "3.0", "1.0"]],
    )
