import multiprocessing
import os
import shutil
import signal
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from sounds import RATE, narrow, noise, said, stereo, write

from twosec import Model, Store, UserError
from twosec.api import drafts, rows
from twosec.api import model as model_module
from twosec.api.decisions import identification
from twosec.api.results import Candidate, Recording
from twosec.system.recogniser import System

FORK = multiprocessing.get_context("fork")


def ratios(store, audio):
    (answer,) = store.identify(audio, top=None)
    return {candidate.name: candidate.log10_lr for candidate in answer.ranking}


def holdings(store):
    return {speaker.name: speaker.recordings for speaker in store.speakers()}


def query(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def test_ratios_are_those_of_the_system(store, tiny_model):
    system = System.load(tiny_model / "wideband.npz")
    expected = system.score(system.enroll([said(1, 0, 8)])[None], [said(1, 1)])[0, 0] / np.log(10)
    assert ratios(store, said(1, 1))["Ana"] == pytest.approx(expected, abs=1e-3)
    assert store.verify("Ana", said(1, 1)).log10_lr == pytest.approx(expected, abs=1e-3)


def test_a_ratio_is_the_same_alone_among_others_and_at_another_gain(store, monkeypatch):
    alone = ratios(store, said(0, 1))
    assert ratios(store, (2 * said(0, 1)[0], RATE)) == pytest.approx(alone, abs=1e-3)
    monkeypatch.setattr(rows, "BLOCK_VALUES", 1)
    answers = store.identify(noise(), narrow(said(1, 1)), said(0, 1), said(2, 1))
    assert [result.ranking[0].name for result in answers[1:]] == ["Ana", "Rui", "Zé"]
    assert {result.name: result.log10_lr for result in answers[2].ranking} == pytest.approx(alone, abs=1e-3)
    store.remove("Ana", "Zé")
    assert ratios(store, said(0, 1)) == pytest.approx({"Rui": alone["Rui"]}, abs=1e-3)


def test_noise_gets_no_name_at_any_threshold(store):
    (answer,) = store.identify(noise(), threshold=-1000)
    assert (answer.decision, answer.speaker, answer.ranking) == ("cannot tell", None, [])
    assert store.verify("Ana", noise(), threshold=-1000).decision == "cannot tell"


@pytest.mark.parametrize(
    ("others", "threshold"),
    [([], 1), ([-2] * 9, 1.477), ([1] * 9, 1.477), ([-2] * 199, 2.778), ([-2] * 9999, 3)],
)
def test_the_threshold_rises_with_the_number_enrolled_and_stays_within_reach(others, threshold):
    candidates = [Candidate(str(place), ratio, "wideband") for place, ratio in enumerate([*others, 2.5])]
    answer = identification(Recording("a", None, 0, 2), candidates, None, 1, greatest=3.4)
    assert answer.threshold == pytest.approx(threshold, abs=1e-3)
    assert answer.speaker == (str(len(others)) if threshold < 2.5 else None)


def test_each_pair_meets_in_the_widest_band_that_both_have(store):
    assert store.enroll("Caller", narrow(said(3, 0, 8))).speaker.bands == ["telephone"]
    wide, call = store.identify(said(3, 1), narrow(said(3, 1)))
    assert [candidate.band for candidate in wide.ranking] == ["telephone"] + ["wideband"] * 3
    assert {candidate.band for candidate in call.ranking} == {"telephone"}
    assert wide.ranking[0].name == call.ranking[0].name == "Caller"


def test_a_wideband_model_refuses_a_call(tmp_path, tiny_model):
    store = Store(tmp_path / "s", tiny_model / "wideband.npz")
    assert store.enroll("a", narrow(said(0))).speaker is None
    store.enroll("a", said(0))
    assert "wideband only" in store.identify(narrow(said(0, 1)))[0].recording.problem


def test_each_side_of_a_call_is_identified(store):
    answers = store.identify(stereo(said(2, 1), said(1, 1)))
    assert [(answer.recording.channel, answer.ranking[0].name) for answer in answers] == [
        (1, "Zé"),
        (2, "Ana"),
    ]


def test_enrolling_in_steps_is_enrolling_at_once(store):
    store.enroll("at once", said(4, 0), said(4, 1))
    for take in (1, 0, 1):
        store.enroll("in steps", said(4, take))
    scores = ratios(store, said(4, 2))
    assert scores["in steps"] == pytest.approx(scores["at once"], rel=0.02)
    assert holdings(store)["in steps"] == 2
    assert store.enroll("in steps", said(5), replace=True).speaker.recordings == 1


def test_unusable_recordings_are_listed_and_change_nothing(store, tmp_path, tiny_model, monkeypatch):
    mixed = store.enroll("Eva", noise(), said(5))
    assert [bool(recording.problem) for recording in mixed.recordings] == [True, False]
    assert store.enroll("Ana", noise(), replace=True).speaker is None
    monkeypatch.setattr(drafts, "MAX_SECONDS_PER_SPEAKER", 5)
    assert "plenty" in store.enroll("Ana", said(1, 1)).recordings[0].problem
    assert holdings(store) == {"Ana": 1, "Eva": 1, "Rui": 1, "Zé": 1}
    Store(tmp_path / "new", tiny_model).enroll("a", noise())
    assert not (tmp_path / "new").exists()


def test_names_are_text_and_accents_have_one_form(store):
    for name in ("../x", "O'Neil; DROP TABLE recordings", "李 $(x) |", "Ze\u0301"):
        store.enroll(name, said(2, 1))
    assert holdings(store)["Zé"] == 2
    assert len(holdings(store)) == 6
    for name in ("", " ", "a\nb", "Unknown", "\udcff", "x" * 201):
        with pytest.raises(UserError):
            store.enroll(name, said(0))


@pytest.mark.parametrize("before", ["nothing", "a folder", "an empty file"])
def test_a_new_store_is_private(tmp_path, tiny_model, before):
    {"nothing": tmp_path.exists, "a folder": (tmp_path / "s").mkdir, "an empty file": (tmp_path / "s").touch}[
        before
    ]()
    mask = os.umask(0)
    try:
        Store(tmp_path / "s", tiny_model).enroll("a", said(0))
    finally:
        os.umask(mask)
    assert [path.stat().st_mode & 0o777 for path in tmp_path.rglob("*") if path.is_file()] == [0o600]


def test_remove_leaves_no_trace(store, store_path, tmp_path):
    store.enroll("Inês Castro", write(tmp_path / "secret-call.wav", said(3, 0, 8)))
    blobs = query(store_path, "SELECT vector FROM voiceprints WHERE speaker LIKE 'In%'")
    blobs += query(store_path, "SELECT flac FROM recordings WHERE speaker LIKE 'In%'")
    traces = [
        b"Castro",
        b"secret-call",
        *(blob[at : at + 24] for (blob,) in blobs for at in (400, len(blob) - 99)),
    ]
    assert all(trace in store_path.read_bytes() for trace in traces)
    with pytest.raises(UserError, match="did you mean Rui"):
        store.remove("Inês Castro", "Ruy")
    assert len(holdings(store)) == 4
    store.remove("Inês Castro")
    assert not any(trace in store_path.read_bytes() for trace in traces)
    assert {path.name for path in tmp_path.iterdir()} == {store_path.name, "secret-call.wav"}
    assert store_path.stat().st_mode & 0o777 == 0o600


def test_writers_at_once_lose_nothing(tmp_path, tiny_model):
    start, takes = FORK.Barrier(4), [said(0, take) for take in range(4)]

    def enrol(number):
        start.wait()
        Store(tmp_path / "s", tiny_model).enroll("shared", takes[number])
        Store(tmp_path / "s").enroll(f"alone{number}", takes[number])

    writers = [FORK.Process(target=enrol, args=[number]) for number in range(4)]
    for step in (FORK.Process.start, FORK.Process.join):
        for writer in writers:
            step(writer)
    assert holdings(Store(tmp_path / "s")) == {
        "shared": 4,
        "alone0": 1,
        "alone1": 1,
        "alone2": 1,
        "alone3": 1,
    }


def test_a_kill_in_mid_write_leaves_the_store_as_it_was(store, store_path):
    before, content, write_speaker = ratios(store, said(1, 1)), store_path.read_bytes(), rows.write_speaker

    def write_and_die(connection, *arguments):
        connection.execute("PRAGMA cache_size = 1")
        write_speaker(connection, *arguments)
        os.kill(os.getpid(), signal.SIGKILL)

    def enrol():
        rows.write_speaker = write_and_die
        store.enroll("Ana", said(0, 0, 8), replace=True)

    writer = FORK.Process(target=enrol)
    writer.start()
    writer.join()
    assert store_path.read_bytes() != content
    assert {path.stat().st_mode & 0o777 for path in store_path.parent.iterdir()} == {0o600}
    assert ratios(Store(store_path), said(1, 1)) == before


def test_a_store_keeps_its_model_through_an_upgrade_and_can_migrate(tmp_path, tiny_model, monkeypatch):
    monkeypatch.setattr(model_module, "SHIPPED", shipped := shutil.copytree(tiny_model, tmp_path / "shipped"))
    Store(tmp_path / "old").enroll("a", said(0, 0, 8))
    before = ratios(Store(tmp_path / "old"), said(0, 1))
    (shipped / "wideband.npz").unlink()
    assert ratios(Store(tmp_path / "old"), said(0, 1)) == before
    assert Store(tmp_path / "old").enroll("b", said(1)).speaker.bands == ["wideband", "telephone"]
    with pytest.raises(UserError, match="made with another model"):
        Store(tmp_path / "old", shipped)
    Store(tmp_path / "old").migrate(tmp_path / "new")
    new = Store(tmp_path / "new")
    assert new.model.checksum == Model.load().checksum
    assert [(speaker.name, speaker.bands) for speaker in new.speakers()] == [
        ("a", ["telephone"]),
        ("b", ["telephone"]),
    ]
    assert new.identify(said(0, 1))[0].ranking[0].name == "a"


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 3", "upgrade twosec"),
        ("PRAGMA application_id = 0", "not a twosec store"),
        ("UPDATE voiceprints SET vector = x'00'", "damaged"),
        ("UPDATE model SET content = x'00'", "damaged"),
        ("DELETE FROM voiceprints", "nobody is enrolled"),
    ],
)
def test_a_store_that_cannot_be_used_says_why(store_path, statement, message):
    query(store_path, statement)
    with pytest.raises(UserError, match=message):
        Store(store_path).identify(said(0))


@pytest.mark.parametrize("content", [b"x", b"RIFF" * 999])
def test_another_file_is_never_written_over(tmp_path, tiny_model, content):
    (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(UserError, match="not a twosec store"):
        Store(tmp_path / "a.wav", tiny_model).enroll("a", said(0))
    assert (tmp_path / "a.wav").read_bytes() == content


def test_asking_makes_no_store(tmp_path):
    with pytest.raises(UserError, match="there is no store"):
        Store(tmp_path / "s").identify(said(0))
    assert not any(tmp_path.iterdir())


def test_a_migration_goes_on_but_never_blends_namesakes(store, store_path, tiny_model, tmp_path):
    store.migrate(tmp_path / "new", tiny_model)
    Store(tmp_path / "new").remove("Ana")
    store.migrate(tmp_path / "new", tiny_model)
    assert Store(tmp_path / "new").speakers() == store.speakers()
    Store(tmp_path / "other", tiny_model).enroll("Ana", said(5))
    for target in (tmp_path / "other", store_path):
        with pytest.raises(UserError, match="a store already"):
            store.migrate(target, tiny_model)
