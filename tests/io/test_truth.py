from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from twosec.errors import UserError
from twosec.recipes.forensic.truth import read_truth

CALLS = ["call01", "007", "tap 3-A", "tap 3-B"]
TRUTH = {"call01": "Ana", "007": "Rui", "tap 3-A": "Ana"}


def read(folder, text):
    (folder / "truth.csv").write_bytes(text.encode())
    return read_truth(folder / "truth.csv", CALLS)


@pytest.mark.parametrize(
    "text",
    [
        "recording,speaker\ncall01,Ana\n007,Rui\ntap 3-A,Ana\n",
        "call01,Ana\n007,Rui\ntap 3-A,Ana",
        "Ana,call01\nRui,007\nAna,tap 3-A\n",
        "\ufeffsep=;\r\nCase;\r\n;\r\nRecording;Speaker\r\nCALL01.WAV; Ana \r\n7;Rui\r\ntap_3_a;ANA\r\n",
        "\tSpeaker ID\tNotes\tFile name\n\tAna\t\tC:\\calls\\call01.wav\n\tRui\t,\t007\n\tAna\t\ttap 3-A\n",
        'file,speaker,note\n"call01","Ana","two\nlines"\n007,Rui\ntap 3-A,Ana\ntap 3-B,?\ncall01,Ana\n',
        "gravação;orador\ncall01;Ana\n007;Rui\ntap 3-A;Ana\ntap 3-B;\n",
    ],
)
def test_as_people_save_it(tmp_path, text):
    assert read(tmp_path, text) == TRUTH


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("recording,speaker\ncall1,Ana\n", r"truth.csv:2: .*did you mean call01"),
        ("recording,speaker\n\ntap 3.wav,Ana\n", r":3: .*name one of tap 3-A, tap 3-B"),
        ("call01,Ana\ncall01,Rui\n", r":2: call01 is Rui here and Ana above"),
        ("call01,Ana,f\n007,Rui,m\n", "head two of them"),
        ("call01 Ana\n", "names none of the calls"),
        ("recording,speaker\n", "gives no call a speaker"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, text)


@given(st.lists(st.sampled_from([*CALLS, *',;\t"\n\r#? ', "Ana", "speaker", "recording"]), max_size=20))
def test_any_text_gives_known_calls_or_a_message(tmp_path_factory, pieces):
    with suppress(UserError):
        assert set(read(tmp_path_factory.getbasetemp(), "".join(pieces))) <= set(CALLS)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-8-sig"])
def test_a_table_as_excel_encodes_it(tmp_path, encoding):
    (tmp_path / "truth.txt").write_text(
        "recording\tspeaker\nação\tJosé\nb\tZoë €\n", encoding, newline="\r\n"
    )
    assert read_truth(tmp_path / "truth.txt", ["ação", "b"]) == {"ação": "José", "b": "Zoë €"}
