import numpy as np
import pytest
from drawn import as_background
from hypothesis import given
from hypothesis import strategies as st

from twosec.errors import UserError

LENGTHS = st.lists(st.lists(st.integers(1, 40), min_size=1, max_size=4), min_size=1, max_size=8)


def numbered(lengths):
    """Speakers whose rows count up from 0 through the whole background."""
    numbers = iter(range(sum(map(sum, lengths))))
    return [[np.fromiter(numbers, np.float32, count)[:, None] for count in counts] for counts in lengths]


@given(LENGTHS, st.integers(2, 9), st.integers(1, 30))
def test_samples_do_not_depend_on_the_shards(lengths, shards, count):
    whole, parts = as_background(numbered(lengths)), as_background(numbered(lengths), shards)
    np.testing.assert_array_equal(parts.sample_rows(count), whole.sample_rows(count))
    ids = [label.id for label, _ in whole.sample_sessions(count, "test")]
    assert [label.id for label, _ in parts.sample_sessions(count, "test")] == ids
    assert len(set(ids)) == min(count, sum(map(len, lengths)))


@pytest.mark.parametrize("rows_a_speaker", [3, 30, 300])
def test_a_sample_of_rows_has_about_the_size_asked_for_however_little_each_speaker_says(rows_a_speaker):
    rows = as_background(numbered([[rows_a_speaker]] * 2000)).sample_rows(200)[:, 0]
    assert 160 < len(set(rows)) == len(rows) < 240
    assert rows.mean() == pytest.approx(1000 * rows_a_speaker, rel=0.15)


def test_selections_hold_through_conversion():
    background = as_background(numbered([[1, 2], [3], [4, 5], [6]]), 2).where(
        sex="f", without_persons=("s0",)
    )
    doubled = background.convert(
        lambda matrices, times: [matrix.repeat(times, 0) for matrix in matrices], times=2
    )
    assert background.speakers == {"s2": (2, 9)}
    assert doubled.speakers == {"s2": (2, 18)}
    with pytest.raises(UserError, match="no background speech"):
        background.where(without_persons=("s0", "s2")).sample_rows(1)
