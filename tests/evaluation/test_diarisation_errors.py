import csv

import numpy as np
import pytest
from programs import run

from twosec.evaluation.diarisation import diarisation_errors


def random_turns(rng, speakers):
    return [np.sort(rng.uniform(0, 60, 2 * rng.integers(1, 8))).reshape(-1, 2) for _ in range(speakers)]


def test_a_worked_example():
    reference = [[(0, 10)], [(8, 20)]]
    hypothesis = [[(12, 23)], [(1, 12)]]
    assert diarisation_errors(reference, hypothesis, 0) == (22, 3, 3, 2)
    assert diarisation_errors(reference, hypothesis, 0, skip_overlap=True) == (18, 1, 3, 2)
    assert diarisation_errors(reference, [], 0.5) == (18, 18, 0, 0)


@pytest.mark.filterwarnings("ignore:'uem' was approximated")
@pytest.mark.parametrize("skip_overlap", [False, True])
@pytest.mark.parametrize("collar", [0, 0.25])
def test_it_agrees_with_pyannote_metrics(collar, skip_overlap):
    metrics, core = (pytest.importorskip(f"pyannote.{name}") for name in ("metrics.diarization", "core"))
    rng = np.random.default_rng(0)
    for _ in range(15):
        sides = [random_turns(rng, rng.integers(1, 5)) for _ in range(2)]
        annotations = [core.Annotation(), core.Annotation()]
        for annotation, side in zip(annotations, sides, strict=True):
            for speaker, turns in enumerate(side):
                for turn in turns:
                    annotation[core.Segment(*turn), speaker] = speaker
        theirs = metrics.DiarizationErrorRate(2 * collar, skip_overlap)(*annotations, detailed=True)
        expected = [theirs[name] for name in ("total", "missed detection", "false alarm", "confusion")]
        np.testing.assert_allclose(diarisation_errors(*sides, collar, skip_overlap), expected, atol=1e-5)


def test_the_tool_scores_a_folder_and_counts_an_absent_recording_as_missed(tmp_path):
    line = "SPEAKER {} 1 {} {} <NA> <NA> {} <NA> <NA>\n".format
    (tmp_path / "truth").mkdir()
    (tmp_path / "truth/a.rttm").write_text(line("a", 0, 4, "Ana") + line("a", 4, 2, "Rui"))
    (tmp_path / "truth/b.rttm").write_text(line("b", 0, 4, "Ana"))
    (tmp_path / "rttm").write_text(line("a", 0, 7, "1") + line("c", 0, 1, "1"))
    printed = run("steps/evaluate_diarization.py", "--collar=0", "truth", "rttm", "der", cwd=tmp_path)
    assert "DER 70.00 % (missed 40.00, false alarm 10.00, confusion 20.00)" in printed
    assert "1 with no hypothesis" in printed and "1 with no reference" in printed
    with (tmp_path / "der/der.csv").open() as file:
        assert {row["recording"]: row["der"] for row in csv.DictReader(file)} == {
            "a": "50",
            "b": "100",
            "all": "70",
        }
