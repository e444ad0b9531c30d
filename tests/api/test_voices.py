"""Several voices in one recording, through the command and the API."""

import csv
import shutil

import numpy as np
import pytest
from sounds import RATE, noise, said, write
from talks import error_rate, interview, synthetic_tracks, talk

import twosec
from twosec.api.passages import LONGEST_PASSAGE, split_into_passages
from twosec.io.formats.label_writers import LABEL_SUFFIXES

RUI_AND_ANA = (0, 1, 0, 0, 1, 0, 1, 1)


@pytest.fixture
def call(tmp_path):
    return write(tmp_path / "a call.wav", talk(*RUI_AND_ANA)[0])


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def closest(results):
    return [result.ranking[0].name for result in results]


def test_identify_answers_for_each_voice_with_its_times(store, store_path, command, call, tmp_path):
    results = store.identify(call)
    assert closest(results) == ["Rui", "Ana"] and [result.recording.voice for result in results] == [1, 2]
    assert error_rate(talk(*RUI_AND_ANA)[1], [result.recording.turns for result in results]) < 0.03
    printed = command("identify", store_path, call, "--csv", "who.csv", "--threshold", 0)
    assert "a call.wav, voice 2: Ana\n  speaks for" in printed
    assert [(row["voice"], row["speaker"]) for row in table(tmp_path / "who.csv")] == [
        ("1", "Rui"),
        ("2", "Ana"),
    ]


def test_one_voice_is_answered_whole(store):
    audio = talk(1, 1, 1, 1)[0]
    (result,), (told,) = store.identify(audio), store.identify(twosec.Clip(audio, speakers=1))
    assert result == told and result.recording.turns is result.recording.voice is None


def test_verify_says_whether_and_where(store, call):
    result = store.verify("Ana", call, threshold=0)
    assert (
        result.decision == "match"
        and error_rate(talk(*RUI_AND_ANA)[1][1:], [result.recordings[0].turns]) < 0.03
    )
    assert [(voice.recording.voice, voice.decision) for voice in result.voices] == [
        (2, "match"),
        (1, "no match"),
    ]
    assert store.verify("Zé", call).decision == "no match"


def test_enrolment_and_comparison_ask_which_voice(command, store_path, tiny_model, call, tmp_path):
    before = store_path.read_bytes()
    printed = command("enroll", store_path, "Ana", call, code=3)
    assert "2 voices (voice 1, " in printed and " at 0:00." in printed and "--voice N" in printed
    assert store_path.read_bytes() == before
    assert "2 recordings" in command("enroll", store_path, "Ana", call, "--voice", 2)
    assert "no voice 3" in command("enroll", store_path, "Ana", call, "--voice", 3, code=2)
    comparing = ("compare", write(tmp_path / "ana.wav", said(1, 3, 6)), call, "--model", tiny_model)
    assert "--voice N" in command(*comparing, code=3)
    command(*comparing, "--voice-b", 2, "--threshold", 0)
    command(*comparing, "--voice-b", 1, code=1)


def test_link_joins_the_officer_and_keeps_the_suspects_apart(command, tiny_model, tmp_path):
    write(tmp_path / "interviews/a.wav", talk(1, 0, 1, 0, 1, 0)[0])
    write(tmp_path / "interviews/b.wav", talk(2, 1, 2, 1, 2, 1)[0])
    command("link", "interviews", "--model", tiny_model, "--csv", "groups.csv", "--threshold", 0)
    groups = {row["file"][-5] + row["voice"]: row["group"] for row in table(tmp_path / "groups.csv")}
    assert groups["a1"] == groups["b2"] and len(set(groups.values())) == 3


def test_a_stereo_interview_gives_each_channel_its_own_name(store):
    audio = interview(synthetic_tracks(*RUI_AND_ANA)[0])
    results = store.identify(audio)
    assert closest(results) == ["Rui", "Ana"] and [result.recording.channel for result in results] == [1, 2]
    assert store.identify(twosec.Clip(audio, voice=2))[0].recording == results[1].recording
    assert "--voice N" in store.enroll("Ana", audio).recordings[0].problem


@pytest.mark.parametrize("kind", LABEL_SUFFIXES)
def test_written_turns_are_read_back_and_corrections_are_used_and_kept(command, store, call, kind):
    automatic = store.identify(call)
    assert "voice 2: " in command("diarize", call, "--out", ".", "--format", kind)
    labels = call.with_suffix(LABEL_SUFFIXES[kind])
    for told, found in zip(store.identify(call), automatic, strict=True):
        assert (told.recording.turns, told.recording.label_file) == (found.recording.turns, str(labels))
    command("diarize", call, "--out", ".", "--format", kind)

    labels.write_text(corrected := labels.read_text().replace("speaker_2", "Maria"))
    assert [result.recording.label for result in store.identify(call)] == ["speaker_1", "Maria"]
    assert "--overwrite" in command("diarize", call, "--out", ".", "--format", kind, code=3)
    assert labels.read_text() == corrected
    command("diarize", call, "--out", ".", "--format", kind, "--overwrite")
    assert "Maria" not in labels.read_text()


def test_praat_reads_the_textgrid(call, tmp_path):
    parselmouth = pytest.importorskip("parselmouth")
    (result,) = twosec.diarize(call, out=tmp_path, format="textgrid")
    grid, praat = parselmouth.read(result.label_file), parselmouth.praat.call
    assert praat(grid, "Get tier name", 2) == praat(grid, "Get label of interval", 2, 2) == "speaker_2"
    assert praat(grid, "Get end time of interval", 2, 2) == result.voices[1].turns[0][1]


def test_labels_override_the_diariser_but_not_diarize_or_a_given_number(store, call):
    line = "SPEAKER x 1 {} {} <NA> <NA> {} <NA> <NA>\n".format
    call.with_suffix(".rttm").write_text(line(0, 4, "A") + line(3, 3, "B") + line(8, 4, "C"))
    turns = [result.recording.turns for result in store.identify(call)]
    assert turns == [((0, 3),), ((4, 6),), ((8, 12),)]
    assert len(twosec.diarize(call)[0].voices) == 2
    assert len(store.identify(twosec.Clip(call, speakers=1))) == 1
    call.with_suffix(".rttm").write_text(line(0, 4000, "A"))
    with pytest.raises(twosec.UserError, match="past the end"):
        store.identify(call)


@pytest.mark.parametrize(
    "text", ["0 46797 She had your dark suit", "", "\0\1", "0\t9\tspeech\n10\t20\tspeech\n"]
)
def test_a_transcript_or_labels_that_name_nobody_blend_no_voices(store, call, text):
    call.with_suffix(".txt").write_text(text)
    assert closest(store.identify(call)) == ["Rui", "Ana"]


def test_diarize_keeps_files_of_one_stem_apart_and_lists_bad_ones(command, call, tmp_path):
    for name in ("in/a/x.wav", "in/a/x.sph", "in/b/x.wav"):
        shutil.copy(call, write(tmp_path / name, noise()))
    (tmp_path / "in/bad.wav").write_bytes(b"RIFF")
    assert "bad.wav: cannot tell" in command("diarize", "in", "--out", "out", "--speakers", 1, code=3)
    written = {str(path.relative_to(tmp_path / "out")) for path in tmp_path.rglob("*.rttm")}
    assert written == {"a/x.wav.rttm", "a/x.sph.rttm", "b/x.rttm"}


def test_search_lists_the_passages_best_first_and_goes_on_past_bad_files(command, store_path, call, tmp_path):
    (samples, _), truth = talk(*[0, 2] * 4, 1, 1, 1, *[0, 2] * 2)
    write(tmp_path / "calls/=long.wav", (samples, RATE))
    write(tmp_path / "calls/other.wav", talk(2, 0, 2, 0)[0])
    (tmp_path / "calls/bad.wav").write_bytes(b"RIFF")
    arguments = ("search", store_path, "Ana", "calls", call, "absent.wav", "--csv", "found.csv")
    printed = command(*arguments, "--threshold", 0, code=3)
    assert (
        "2 matched" in printed and "bad.wav: cannot tell" in printed and "absent.wav: cannot tell" in printed
    )
    rows = table(tmp_path / "found.csv")
    assert list(rows[0]) == ["file", "channel", "start", "end", "log10_lr", "decision"]
    assert [row["decision"] for row in rows] == ["match"] * 2 + ["no match"] * (len(rows) - 4) + [
        "cannot tell"
    ] * 2
    (found,) = (row for row in rows[:2] if "long" in row["file"])
    np.testing.assert_allclose(
        [float(found["start"]), float(found["end"])], np.ravel(truth[2])[[0, -1]], atol=0.3
    )
    command("search", store_path, "Zé", call, code=1)
    assert "not a table" in command("search", store_path, "Ana", call, "--csv", call, code=2)


def test_the_threshold_rises_with_how_much_is_searched(store):
    one, some, many = (store.search("Ana", *[said(0, 1, 1.5)] * count).threshold for count in (1, 16, 24))
    assert 1 == one < some < many < store.model.system("wideband").greatest_llr / np.log(10)


def test_passages_end_at_long_gaps_and_hold_every_turn():
    passages = split_into_passages(((0, 5), (10, 15), (60, 65), (70, 400)))
    assert passages[0] == ((0, 5), (10, 15)) and passages[1][0] == (60, 65)
    assert all(turns[-1][1] - turns[0][0] <= LONGEST_PASSAGE for turns in passages)
    assert sum(np.diff(turns).sum() for turns in passages) == 345


def test_labels_that_were_typed_are_used_or_refused_but_never_passed_over(store, call):
    call.with_suffix(".txt").write_text("0.5 3.0 Rui\n4.0 7.0 Ana\n")
    assert [result.recording.label for result in store.identify(call)] == ["Rui", "Ana"]
    call.with_suffix(".txt").write_text("My turns\n0,5;3;Rui\n")
    with pytest.raises(twosec.UserError, match=r"a call\.txt:1"):
        store.identify(call)
