import numpy as np
import pytest
from programs import result_rows, run

from twosec.evaluation.detection import eer
from twosec.io.formats.results import Result
from twosec.io.formats.trials import read_scores
from twosec.io.tables import read_values
from twosec.recipes.noise.report import verdicts


@pytest.fixture(scope="module")
def work(slow, root, tmp_path_factory):
    """A short run. A second small GMM-UBM stands in for `robust`, which is tested elsewhere."""
    folder = tmp_path_factory.mktemp("noise recipe")
    (folder / "other.conf").write_text(
        f"--config={root}/egs/noise/conf/paper.conf\n--model.ubm.num-gauss=8\n"
    )
    options = [
        "--lengths",
        "9,3",
        "--snrs",
        "4",
        "--alphas",
        "none",
        "--robust-config",
        folder / "other.conf",
    ]
    printed = run("egs/noise/run.sh", "--work", folder, "--nj", 1, *options)
    assert "published" in printed
    assert "noises are generated" in printed
    return folder


def test_the_speakers_are_the_papers(work):
    assert sorted(read_values(work / "data/test_clean/spk2gender").values()) == ["f"] * 4 + ["m"] * 6
    enrolled, ubm = (read_values(work / f"data/{name}/spk2utt").keys() for name in ("enroll", "ubm"))
    assert (len(enrolled), len(ubm), len(enrolled & ubm)) == (10, 20, 0)


def test_the_figures_follow_from_the_score_file(work):
    table = read_scores(work / "exp/paper/scores/test_steady_4")
    models, tests = np.array(table.models)[table.model_of], np.array(table.tests)[table.test_of]
    short = np.char.find(tests, "-3s-") > 0
    scores, is_target = table.values[short], np.char.startswith(tests, models)[short]
    rows = result_rows(work, experiment="noise", system="paper", noise="steady", snr="4", seconds="3")
    figures = {row["metric"]: float(row["value"]) / 100 for row in rows}
    assert figures["eer"] == pytest.approx(eer(scores, is_target), abs=1e-5)
    assert figures["false_acceptance"] == pytest.approx(np.mean(scores[~is_target] >= 0), abs=1e-5)
    assert figures["false_rejection"] == pytest.approx(np.mean(scores[is_target] < 0), abs=1e-5)
    assert {row["source"] for row in result_rows(work)} == {"synthetic"}


def test_noise_hurts_the_papers_system(work):
    clean, noisy = (
        float(result_rows(work, experiment="headline", system="paper", test_set=name)[0]["value"])
        for name in ("test_clean_3s", "test_knocking_4_3s")
    )
    assert noisy > clean + 5
    assert (work / "exp/report.html").read_text().count("data:image/svg+xml") == 4


def test_a_swapped_conf_is_paired_with_the_first(work):
    options = ("--lengths", "9,3", "--snrs", "4", "--alphas", "none", "--robust-config", work / "other.conf")
    run(
        "egs/noise/run.sh",
        "--work",
        work,
        "--nj",
        1,
        *options,
        "--stage",
        3,
        "--mfcc-config",
        "conf/mfcc_voicebox.conf",
    )
    clean = {"noise": "clean", "seconds": "3"}
    first, swapped = (
        float(result_rows(work, experiment="noise", metric="eer", system=name, **clean)[0]["value"])
        for name in ("paper", "paper+mfcc_voicebox")
    )
    [paired] = result_rows(work, experiment="paired", system="paper+mfcc_voicebox", baseline="paper", **clean)
    assert swapped != first and float(paired["value"]) == pytest.approx(swapped - first, abs=1e-2)


@pytest.mark.parametrize(
    ("first", "last", "low", "high", "finding"),
    [
        (2, 1, 1, 9, "hurts more"),
        (2, 1, -9, -1, "hurts less"),
        (1, 2, -9, -1, "hurts more"),
        (2, 1, -1, 9, "no clear difference"),
    ],
)
def test_the_verdict_follows_the_interval(first, last, low, high, finding):
    sweep = [
        Result(
            "alpha_sweep",
            "paper",
            "",
            metric,
            (low + high) / 2,
            low,
            high,
            parameters={"level": "power", "alpha": alpha},
        )
        for metric, alpha in (("eer", first), ("eer_difference", last))
    ]
    (line,) = verdicts(sweep)
    assert finding in line
