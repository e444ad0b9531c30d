import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twosec.errors import UserError
from twosec.io.formats.trials import TrialTable, read_scores, read_trials, write_scores, write_trials


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    path = tmp_path_factory.mktemp("trials") / "list"
    return save


def entries(table):
    return {table.name(trial): value for trial, value in enumerate(table.values.tolist())}


@pytest.mark.parametrize(
    "text",
    [
        "NA 1 target\nNA 0 nontarget\n",
        "\ufeff\r\n NA\t1  TARGET \r\n\r\nNA 0 Nontarget",
        "NA 1 tgt\rNA 0 imp\r",
        "modelid\tsegmentid\ttargettype\nNA\t1\ttarget\nNA\t0\tnontarget\n",
        'Model;Test;Label\n"NA";"1";"target"\n;;\nNA; 0; nontarget\n',
        "NA 1 2.5 target\nNA 0 -1 nontarget\n",
        "NA 1 target\nNA 0 nontarget\nNA 1 target\n",
    ],
)
def test_trials_as_people_save_them(saved, text):
    assert entries(read_trials(saved(text))) == {"NA 1": True, "NA 0": False}


def test_voxceleb_lists_have_the_value_first(saved):
    assert entries(read_trials(saved("1 id1/a.wav id1/b.wav\n"))) == {"id1/a.wav id1/b.wav": True}
    assert entries(read_scores(saved("0.5 id1/a.wav id1/b.wav\n"))) == {"id1/a.wav id1/b.wav": 0.5}


@pytest.mark.parametrize(
    "text", ["7 8 -1.5\n", "-1.5 7 8\n", "7,8,-15e-1\n", "model test score\n7 8 -1.5\n", "7 8 -1.5 target\n"]
)
def test_scores_with_numbers_for_ids(saved, text):
    assert entries(read_scores(saved(text))) == {"7 8": -1.5}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "is empty"),
        ("a b 1\n\na c\n", ":3: expected `model test score`, found 'a c'"),
        ("a b 1\na c 2 d\ne 3\n", ":2: expected"),
        ("a b 1\na c nan\n", ":2: .*'nan' is not a finite number"),
        ("a b 1e308\n", ":1: "),
        ("a b oops\na c 1\n", ":1: .*'oops'"),
        ("a;b;0,5\n", ":1: .*'0,5' is not a finite number"),
        ("a b target\n", ":1: "),
        ("a b 1\na c 1\na b 2\n", ":3: the trial a b has another value on line 1"),
        ("a b 1\n" * 40_000 + "a b x\n", ":40001: "),
        ("a b 1\n".encode("utf-16"), "UTF-8"),
    ],
    ids=range(11),
)
def test_bad_scores_are_named_by_line(saved, text, message):
    with pytest.raises(UserError, match=message):
        read_scores(saved(text))


def test_written_files_read_back_and_join_in_any_order(tmp_path):
    rng = np.random.default_rng(0)
    models, tests = [f"m{n}" for n in range(30)], [f"t{n}" for n in range(700)]
    grid = rng.normal(size=(30, 700))
    rows = rng.permutation(grid.size)[:500]
    write_scores(tmp_path / "scores", TrialTable.from_grid(models, tests, grid))
    write_trials(tmp_path / "trials", TrialTable.from_grid(models, tests, grid > 1).subset(rows))
    scores, trials = read_scores(tmp_path / "scores"), read_trials(tmp_path / "trials")
    np.testing.assert_allclose(scores.values, grid.ravel(), rtol=1e-6)
    assert np.array_equal(scores.find(trials), rows)
    assert np.array_equal(trials.values, grid.ravel()[rows] > 1)
    assert np.array_equal(np.flatnonzero(trials.find(scores) >= 0), np.sort(rows))


PIECES = [
    "a",
    "b",
    "0",
    "1",
    "1.5",
    "inf",
    "target",
    "score",
    " ",
    " ",
    "\t",
    "\n",
    "\r",
    ",",
    ";",
    '"',
    "\x85",
    "\0",
]


@given(
    st.lists(st.lists(st.sampled_from(PIECES), min_size=2, max_size=5).map(" ".join)).map("\n".join)
    | st.binary()
)
def test_any_file_is_read_or_refused(saved, text):
    for read in (read_scores, read_trials):
        try:
            table = read(saved(text))
        except UserError:
            continue
        assert len(entries(table)) == len(table) > 0
        assert np.isfinite(table.values).all()


def test_a_list_past_the_limit_is_refused_from_its_first_lines(tmp_path):
    with (tmp_path / "scores").open("w") as file:
        file.write("a b 1\n" * 50_000)
        file.truncate(6 * 600_000_000)  # sparse, so it takes no room
    with pytest.raises(UserError, match="about 600,000,000 lines, and the limit is 500,000,000"):
        read_scores(tmp_path / "scores")


SRE18_KEY = """\
modelid\tsegmentid\tside\ttargettype\tnum_enroll_segs\tphone_num_match\tgender\tsource_type\tdata_source
1001_sre18\taa_sre18\ta\ttarget\t1\tY\tmale\tpstn\tcmn2
1001_sre18\taa_sre18\tb\tnontarget\t1\tN\tmale\tvoip\tcmn2
"""
SRE18_SCORES = "modelid segmentid side LLR\n1001_sre18 aa_sre18 a 1\n1001_sre18 aa_sre18 b -0.5\n"


@pytest.mark.parametrize("first_line", [0, 1])
def test_nist_keys_and_scores_keep_the_sides_apart(saved, first_line):
    key, scores = ("".join(text.splitlines(True)[first_line:]) for text in (SRE18_KEY, SRE18_SCORES))
    assert entries(read_trials(saved(key))) == {"1001_sre18 aa_sre18": True, "1001_sre18 aa_sre18:b": False}
    assert entries(read_scores(saved(scores))) == {"1001_sre18 aa_sre18": 1, "1001_sre18 aa_sre18:b": -0.5}


def test_further_columns_need_titles_or_sides(saved):
    assert entries(read_trials(saved("model segment targettype segs sex\nm t nontarget 1 f\n"))) == {
        "m t": False
    }
    reordered = '"sex"\t"llr"\t"side"\t"segmentid"\t"modelid"\n"f"\t"2"\t"b"\t"t"\t"m"\n'
    assert entries(read_scores(saved(reordered))) == {"m t:b": 2}
    with pytest.raises(UserError, match=":1: expected `model test score`"):
        read_scores(saved("m t 3 0.5 1\n"))
