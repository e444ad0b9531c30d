from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twosec.errors import UserError
from twosec.io.formats.turns import TurnSettings, Voice, read_rttm, read_voices

AUTO = TurnSettings()
FIRST, SECOND = ((0.0, 1.0), (3.0, 4.0)), ((1.0, 3.0),)


def praat_grid(path, tiers, command="Save as text file"):
    """Each tier has labels for the seconds 0 to 1, 1 to 3, 3 to 4 and 4 to 5. Praat itself writes it."""
    call = pytest.importorskip("parselmouth.praat").call
    grid = call("Create TextGrid", 0, 5, " ".join([*tiers, "points"]), "points")
    for tier, labels in enumerate(tiers.values(), 1):
        for time in (1, 3, 4):
            call(grid, "Insert boundary", tier, time)
        for interval, label in enumerate(labels, 1):
            call(grid, "Set interval text", tier, interval, label)
    call(grid, command, str(path))
    return path


@pytest.mark.parametrize("command", ["Save as text file", "Save as short text file"])
@pytest.mark.parametrize(
    ("tiers", "expected"),
    [
        ({"turns": ["João", "Ana", "João", ""]}, {"João": FIRST, "Ana": SECOND}),
        ({"Rui": ["olá", "", "sim", ""], "Ana": ["", "diga", "", "sil"]}, {"Rui": FIRST, "Ana": SECOND}),
        ({"t": ["Rui", "Ana Sá", "Zé", ""]}, {"Rui": FIRST[:1], "Ana Sá": SECOND, "Zé": FIRST[1:]}),
        ({"silences": ["sounding", "silent", "sounding", "silent"]}, {"": FIRST}),
        ({"words": ["one", "two", "three", ""], "vowels": ["a", "", "i", ""]}, {"": ((0.0, 4.0),)}),
        ({"text": ["a", "b", "c", ""], "speaker": ["Rui", "Ana", "Rui", ""]}, {"Rui": FIRST, "Ana": SECOND}),
    ],
)
def test_textgrids_from_praat(tmp_path, tiers, expected, command):
    voices = read_voices(praat_grid(tmp_path / "a.TextGrid", tiers, command), AUTO)
    assert {voice.label: voice.spans for voice in voices} == expected


def test_options_settle_what_a_textgrid_means(tmp_path):
    path = praat_grid(tmp_path / "a.TextGrid", {"words": ["x", "y", "z", ""], "vowels": ["a", "", "i", ""]})
    assert read_voices(path, TurnSettings("speech", "vowels")) == [Voice("", FIRST)]
    assert len(read_voices(path, TurnSettings("speakers", "words"))) == 3
    with pytest.raises(UserError, match="it has: words, vowels"):
        read_voices(path, TurnSettings(tier="phones"))


def test_audacity_labels(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("3,0\t4,0\tspk1\r\n\\\t100\t900\r\n0\t1\tspk1\r\n1\t3\tspk2\r\n4\t5\t[cough]\r\n")
    assert read_voices(path, AUTO) == [Voice("spk1", FIRST), Voice("spk2", SECOND)]
    path.write_text("0\t0.6\t\n0.5\t1\t\n2\t2\t\n3\t4\t\n")
    assert [voice.spans for voice in read_voices(path, AUTO)] == [FIRST]


def test_rttm_channels_count_only_where_they_differ(tmp_path):
    turns = [
        ("a", 1, 0, 1, "x"),
        ("a", 2, 1, 2, "y"),
        ("a", 1, 3, 1, "x"),
        ("b", 1, 1, 2, "x"),
        ("b", 1, 1, 2, "y"),
    ]
    lines = ("SPEAKER {} {} {} {} <NA> <NA> {} <NA> <NA>\n".format(*turn) for turn in turns)
    (tmp_path / "all.rttm").write_text(";; made by hand\n" + "".join(lines))
    assert read_rttm(tmp_path / "all.rttm") == {
        "a": [Voice("x", FIRST, 0), Voice("y", SECOND, 1)],
        "b": [Voice("x", SECOND), Voice("y", SECOND)],
    }


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "0 1\n3 2 x\n", "a.txt:2: the label ends before"),
        ("a.txt", "Hello, who is it?\n", "if this is no segmentation"),
        ("a.txt", "0 inf\n", "expected a time"),
        ("a.TextGrid", "nonsense", "not a TextGrid"),
    ],
)
def test_faults_are_named(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(UserError, match=message):
        read_voices(tmp_path / name, AUTO)


WORDS = [
    "0",
    "1.5",
    "7",
    "-1",
    "nan",
    "A",
    "\n",
    "\\",
    "SPEAKER a 1",
    "<NA> <NA> x",
    '"IntervalTier"\n"t"\n0\n9\n1\n',
]


@given(st.sampled_from(["txt", "rttm", "TextGrid"]), st.lists(st.sampled_from(WORDS), max_size=14))
def test_any_text_gives_ordered_spans_or_a_message(tmp_path_factory, suffix, words):
    (path := tmp_path_factory.getbasetemp() / f"fuzz.{suffix}").write_text(" ".join(words))
    with suppress(UserError):
        found = read_rttm(path).values() if suffix == "rttm" else [read_voices(path, AUTO)]
        assert all((np.diff(np.ravel(voice.spans)) > 0).all() for voices in found for voice in voices)


@pytest.mark.parametrize(
    ("labels", "voices"),
    [
        ("Ana ana. Jose\u0301 José", ["Ana", "José"]),
        ("S1 S2 unknown S3", ["S1", "S2", "S3", "unknown"]),
        ("Officer Unknown [cough] <unk>", ["Officer", "Unknown"]),
        ("Officer ? [unknown]", ["?", "Officer", "[unknown]"]),
        ("suspect agent caller " * 2, ["agent", "caller", "suspect"]),
        ("a e i " * 2, [""]),
    ],
)
def test_labels_as_people_type_them(tmp_path, labels, voices):
    (tmp_path / "a.txt").write_text(
        "".join(f"{n}\t{n + 1}\t{label}\n" for n, label in enumerate(labels.split()))
    )
    assert [voice.label for voice in read_voices(tmp_path / "a.txt", TurnSettings())] == voices


SHORT_GRID = '''File type = "ooTextFile"
Object class = "TextGrid"

-0.5 5 <exists> 1 ! 2 "comments" count for nothing
"IntervalTier" "turns" -0.5 5 3
-0.5 6.25e-05 "Zé"
6.25e-05 3 "Ana ""A"" item [2]"
3 5 "Zé"'''
TURNS = [Voice('Ana "A" item [2]', ((6.25e-05, 3),)), Voice("Zé", ((0, 6.25e-05), (3, 5)))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_labels_in_any_usual_encoding(tmp_path, encoding):
    (tmp_path / "a.TextGrid").write_text(SHORT_GRID, encoding, newline="\r\n")
    assert read_voices(tmp_path / "a.TextGrid", AUTO) == TURNS
    (tmp_path / "a.txt").write_text("0\t1\tÅsa\n", encoding)
    assert [voice.label for voice in read_voices(tmp_path / "a.txt", AUTO)] == ["Åsa"]


@pytest.mark.parametrize("command", ["Save as text file", "Save as short text file"])
def test_tiny_and_negative_times_as_praat_writes_them(tmp_path, command):
    parselmouth = pytest.importorskip("parselmouth")
    (path := tmp_path / "a.TextGrid").write_text(SHORT_GRID)
    parselmouth.praat.call(parselmouth.read(str(path)), command, str(path))
    assert read_voices(path, AUTO) == TURNS


def test_a_textgrid_that_is_cut_short_is_refused(tmp_path):
    (tmp_path / "a.TextGrid").write_text(SHORT_GRID.rpartition("\n")[0])
    with pytest.raises(UserError, match="not a whole one"):
        read_voices(tmp_path / "a.TextGrid", AUTO)


@given(st.lists(st.sampled_from(["0", "1.5", "-2", "1e99", '"a"', '""', '"', "!", "[1]", "\n"]), max_size=12))
def test_any_intervals_give_ordered_spans_or_a_message(tmp_path_factory, words):
    path = tmp_path_factory.getbasetemp() / "intervals.TextGrid"
    path.write_text('"ooTextFile" "TextGrid" 0 9 1 "IntervalTier" "t" 0 9 1 ' + " ".join(words))
    with suppress(UserError):
        assert all((np.diff([-1e-9, *np.ravel(voice.spans)]) > 0).all() for voice in read_voices(path, AUTO))


@pytest.mark.parametrize("tail", ["", " <NA>", " <NA> <NA>", " 0.93 <NA>"])
def test_rttm_names_may_hold_spaces(tmp_path, tail):
    turns = [(0, 1, "Speaker 1"), (1, 2, "Speaker 2"), (3, 1, "Speaker 1")]
    lines = (f"SPEAKER call 7 1 {start} {length} <NA> <NA> {name}{tail}\n" for start, length, name in turns)
    (tmp_path / "a.rttm").write_text("".join(lines))
    assert read_rttm(tmp_path / "a.rttm") == {
        "call 7": [Voice("Speaker 1", FIRST), Voice("Speaker 2", SECOND)]
    }
