"""One voice to a name, and one name to a voice."""

import pytest
from sounds import said, write

from twosec import Clip, Model, Store


@pytest.fixture
def readers(corpora):
    """Each one's recordings. 84, 1462 and 1673 are women."""
    names = ("84", "174", "251", "1462", "1673")
    return {name: sorted(corpora.glob(f"librispeech/dev-clean/{name}/*/*.flac")) for name in names}


def problems(enrolment):
    return [recording.problem for recording in enrolment.recordings]


def test_a_man_is_not_added_to_a_womans_name(command, readers):
    command("enroll", "s", "Ana", readers["84"][0])
    both = readers["174"][0], readers["84"][1]
    printed = command("enroll", "s", "Ana", *both, code=3)
    assert f"left out {both[0]}: it is not the voice that is enrolled as Ana" in printed
    assert "in 2 recordings" in printed
    assert "in 3 recordings" in command("enroll", "s", "Ana", both[0], "--force")


def test_a_voice_gets_no_second_name(readers, tmp_path):
    store = Store(tmp_path / "s")
    store.enroll("Ana", *readers["84"][:2])
    assert store.enroll("Eva", readers["1462"][0]).speaker
    assert "already enrolled as Ana" in problems(store.enroll("ana", readers["84"][2]))[0]
    assert "already enrolled as Ana" in problems(store.enroll("Eva", *readers["84"][:2], replace=True))[0]
    assert [(speaker.name, speaker.recordings) for speaker in store.speakers()] == [("Ana", 2), ("Eva", 1)]
    assert store.enroll("ana", readers["84"][2], force=True).speaker
    assert [enrolment.name for enrolment in store.migrate(tmp_path / "new") if enrolment.speaker] == [
        "Ana",
        "Eva",
        "ana",
    ]


def test_the_recordings_of_one_call_must_be_one_voice(readers, tmp_path):
    store = Store(tmp_path / "s")
    assert store.enroll("all", *(recordings[0] for recordings in readers.values())).speaker is None
    assert not store.exists()


@pytest.mark.parametrize("seconds", [3, 5])
def test_a_misfiled_recording_is_left_out_whether_or_not_it_is_the_longest(readers, tmp_path, seconds):
    ana = [Clip(path, end=4) for path in readers["84"][:3]]
    man = Clip(max(readers["174"], key=lambda path: path.stat().st_size), end=seconds)
    enrolment = Store(tmp_path / "s").enroll("Ana", *ana, man)
    assert [bool(problem) for problem in problems(enrolment)] == [False, False, False, True]


def test_an_expanded_folder_of_people_is_no_name(command, tmp_path, tiny_model):
    for speaker in range(3):
        write(tmp_path / f"people/{speaker}/a.wav", said(speaker, 0, 8))
    printed = command("enroll", "s", "people/0", "people/1", "people/2", "--model", tiny_model, code=2)
    assert "run: twosec enroll s people" in printed
    assert not (tmp_path / "s").exists()
    command("enroll", "s", "people/0", "people/0", "--model", tiny_model)


def test_each_speaker_costs_the_same_slow_work_however_many_are_enrolled(store, monkeypatch):
    enrolled, enroll = [], Model.enroll
    monkeypatch.setattr(
        Model, "enroll", lambda model, speech: enrolled.append(len(speech)) or enroll(model, speech)
    )
    assert store.enroll("Eva", said(5, 0), said(5, 1)).speaker.recordings == 2
    assert enrolled == [1, 2]
