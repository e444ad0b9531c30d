import re

import numpy as np
import pytest
from scipy.stats import norm

from twosec.evaluation.det_curve import DetCurve
from twosec.evaluation.intervals import speaker_weights
from twosec.io.formats.results import Result, read_csv
from twosec.report.cross_validation import gain_table
from twosec.report.page import Page, Table
from twosec.report.result_plots import dot_plot
from twosec.report.score_plots import det_plot
from twosec.report.tables import finding, headline_table
from twosec.report.terms import TERMS, conf_terms, terms_used


def test_a_page_saves_each_plot_with_its_data(tmp_path):
    results = [Result("", name, "", "eer", 5.0, 4.0, 7.5, 10, "synthetic") for name in ("=a", "b")]
    plot, page = dot_plot({"test": results}, "system", "EER, %"), Page("", "")
    page.plot(plot, "../Dots", "")
    page.plot(plot, "dots", "")
    page.write(tmp_path / "report.html")

    links = re.findall(r'href="(.*?)"', (tmp_path / "report.html").read_text())
    assert {tmp_path / link for link in links} == set((tmp_path / "report_figures").iterdir())
    assert len(set(links)) == 6
    assert (tmp_path / "report_figures/dots.pdf").read_bytes().startswith(b"%PDF")
    assert "synthetic voices" in (tmp_path / "report_figures/dots.svg").read_text()
    row = read_csv(tmp_path / "report_figures/dots.csv")[0]
    assert [row[name] for name in ("system", "value", "low", "high")] == ["=a", "5", "4", "7.5"]
    assert "'=a" in (tmp_path / "report_figures/dots.csv").read_text()


def test_the_det_band_covers_the_true_curve():
    """Each speaker's targets lie together, so a band that took trials for independent would be too narrow."""
    rng, speakers, weights = np.random.default_rng(0), np.arange(40), speaker_weights(40, resamples=200)
    models, tests = np.repeat(speakers, 200), np.tile(np.repeat(speakers, 5), 40)
    is_target, covered = models == tests, []
    for _ in range(25):
        scores = rng.normal(size=8000) + is_target * rng.normal(2, 1.5, 40)[tests]
        curve = DetCurve.of(scores, is_target, models, tests, weights)
        band = ~np.isnan(curve.low) & (curve.p_fa > 0.005) & (curve.p_fa < 0.4)
        truth = norm.cdf(norm.isf(curve.p_fa[band]), 2, np.hypot(1, 1.5))
        covered += list((curve.low[band] <= truth) & (truth <= curve.high[band]))
        assert (curve.high - curve.low)[band].max() < 0.4
    assert 0.88 < np.mean(covered) < 1


def test_a_term_is_explained_under_the_first_table_that_shows_it(tmp_path):
    page = Page("", "")
    page.terms |= conf_terms("classifiers")
    for _ in range(2):
        page.table(Table(("classifier", "EER, %"), [("lda+svm rbf", 1)]))
    page.write(tmp_path / "report.html")
    assert re.findall("<dt>(.*?)</dt>", (tmp_path / "report.html").read_text()) == ["EER", "lda", "svm_rbf"]
    assert not terms_used(["gmm-ubm", "nrd14"], {"gmm": "", "nrd": ""})


def test_a_metric_is_explained_under_its_name_in_the_results():
    assert list(terms_used(["min_dcf", "min_cllr"], TERMS)) == ["minCllr", "minDCF"]


def test_a_det_plot_names_a_curve_that_it_cannot_draw():
    models, tests = np.indices((40, 40)).reshape(2, -1)
    noise, is_target = np.random.default_rng(0).normal(size=1600), models == tests
    curves = {
        name: DetCurve.of(noise + gap * is_target, is_target, models, tests, speaker_weights(40, 0))
        for name, gap in (("weak", 2), ("perfect", 20))
    }
    assert re.findall(rb">(\w+) \(no errors\)", det_plot(curves, "").files["svg"]) == [b"perfect"]


def test_the_headline_ranks_the_systems():
    cells = [("a", "eer", 9), ("b", "eer", 3), ("a", "accuracy", 70), ("b", "accuracy", 80)]
    table = headline_table([Result("headline", system, "test", *figure) for system, *figure in cells])
    assert [row[0] for row in table.rows] == ["b", "a", "b", "a"]
    assert finding(Result("", "", "", "eer_difference", -2, -3, -1)) == "better"
    assert finding(Result("", "", "", "accuracy_difference", -2, -3, -1)) == "worse"


@pytest.mark.parametrize(("low", "shown"), [(-724.94, ""), (8.2, "17 (8 to 26)")])
def test_the_share_of_errors_cut_is_printed_only_for_a_clear_gain(low, shown):
    gains = [
        Result("gain", "a+b", "all", metric, 17, low, 26, parameters={"protocol": "folds"})
        for metric in ("accuracy_difference", "error_reduction")
    ]
    assert gain_table(gains, "folds").rows[0][-1] == shown
