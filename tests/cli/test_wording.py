import pytest

from twosec.api.decisions import identification
from twosec.api.results import Candidate, Comparison, Finding, Recording, Search
from twosec.cli import wording
from twosec.features.vad.quality import Quality

RECORDING = Recording("a.wav", None, 0, 2, Quality(2, 2, 30, 8000, 0))


@pytest.mark.parametrize(
    ("ratio", "threshold", "shown"),
    [
        (0.996, 1, "+0.99"),
        (1, 1, "+1.00"),
        (1.476, 1.477, "+1.47"),
        (1.478, 1.477, "+1.48"),
        (0.506, 1, "+0.51"),
    ],
)
def test_a_ratio_is_shown_on_its_own_side_of_the_threshold(ratio, threshold, shown):
    compared = Comparison.of([RECORDING], ratio, "wideband", threshold)
    assert f"log10 LR {shown}," in next(wording.comparison(compared, "Ana"))
    identified = identification(RECORDING, [Candidate("Ana", ratio, "wideband")], threshold, None)
    assert shown in [*wording.identifications([identified])][-1]


def test_a_passage_that_is_not_even_possible_is_shown_below_1():
    result = Search("Ana", [Finding(RECORDING, "no match", 0.996, "wideband")], [], 2.0, 60)
    assert "+0.99  no match" in [*wording.search(result)][-1]
