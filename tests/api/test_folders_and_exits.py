"""No recording in a folder is lost quietly, and no accident passes for an answer."""

import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from sounds import said, write

import twosec
from twosec.io.audio.finding import survey_folder


def problems(recordings):
    return {os.path.basename(recording.file): recording.problem for recording in recordings}  # noqa: PTH119


def test_content_decides_what_is_audio(tmp_path):
    sound, noise = np.random.default_rng(0).uniform(-0.1, 0.1, 8000), np.random.default_rng(1).bytes(5000)
    for name, container in [("no suffix", "WAV"), ("call.0001", "MP3"), ("a.txt", "FLAC"), ("a.oga", "OGG")]:
        soundfile.write(tmp_path / name, sound, 8000, format=container)
    (tmp_path / "cut.mp4").write_text("a failed download")
    others = {
        "notes": "José".encode("cp1252") + b" called\r\n",
        "desktop.ini": "[.ShellClassInfo]".encode("utf-16"),
        "report.pdf": b"%PDF-1.7" + noise,
        "truth.xlsx": b"PK\3\4" + noise,
        "empty.log": b"",
        "._a.wav": noise,
    }
    doubtful = {"a.raw": b"\0\0\1\0" * 900, "a.ul": b"\xff\xfd" * 900, "more.zip": b"PK\3\4" + bytes(99)}
    for name, content in (others | doubtful).items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "link").symlink_to("gone")
    os.mkfifo(tmp_path / "pipe")
    survey = survey_folder(str(tmp_path))
    assert [path.name for path in survey.audio] == ["a.oga", "a.txt", "call.0001", "cut.mp4", "no suffix"]
    assert {path.name for path in survey.doubtful} == {*doubtful, "link", "pipe"}


def test_every_speaker_of_a_folder_is_mentioned(tmp_path, tiny_model):
    people = tmp_path / "people"
    for speaker, name in enumerate(["Ana/a.oga", "Rui/recording 1"]):
        (people / name).parent.mkdir(parents=True)
        soundfile.write(people / name, *said(speaker, 0, 4), format="OGG")
    for name, content in [
        ("Eva/a.xyz", bytes(range(256))),
        ("Ivo/notes.txt", b"none yet"),
        ("all.zip", b"PK\3"),
    ]:
        (people / name).parent.mkdir(exist_ok=True)
        (people / name).write_bytes(content)
    enrolments = twosec.Store(tmp_path / "store", tiny_model).enroll_folder(people)
    assert [(enrolment.name, bool(enrolment.speaker)) for enrolment in enrolments] == [
        ("Ana", True),
        ("Eva", False),
        ("Ivo", False),
        ("Rui", True),
    ]
    found = problems(recording for enrolment in enrolments for recording in enrolment.recordings)
    assert "not audio" in found["a.xyz"] and "holds no audio" in found["Ivo"]


def test_one_unreadable_file_never_costs_the_folder(tmp_path, store):
    write(tmp_path / "calls/good.wav", said(1, 1, 6))
    write(tmp_path / "calls/short.wav", said(1, 1, 1))
    (tmp_path / "calls/gone.wav").symlink_to("nowhere")
    (tmp_path / "calls/loop.wav").symlink_to("loop.wav")
    os.mkfifo(tmp_path / "calls/pipe.wav")
    results = store.identify(twosec.Clip(tmp_path / "calls", start=2))
    found = problems(result.recording for result in results)
    assert len(found) == 5 and [name for name in found if not found[name]] == ["good.wav"]
    assert "No such file" in found["gone.wav"] and "nothing starts at 2 s" in found["short.wav"]


def test_one_voice_on_two_microphones_gets_one_answer(store):
    samples, rate = said(1, 1, 4)
    (result,) = store.identify((np.column_stack([samples, 0.7 * np.roll(samples, 7)]), rate))
    assert result.ranking == store.identify((samples, rate))[0].ranking


ACCIDENTS = {
    "1 / 0": 2,
    "raise MemoryError": 2,
    "import absent": 2,
    "signal.raise_signal(signal.SIGINT)": 130,
    "signal.raise_signal(signal.SIGTERM)": 143,
    # As in a callback from C, and in the import of a C extension.
    "with suppress(BaseException): signal.raise_signal(signal.SIGINT)": 130,
    "try: signal.raise_signal(signal.SIGINT)\n    finally: raise ImportError": 130,
}


@pytest.mark.parametrize(("accident", "code"), ACCIDENTS.items())
def test_an_accident_never_exits_with_an_answer(accident, code):
    program = f"""
import signal
from contextlib import suppress
from twosec.cli import main
def no_match(arguments):
    {accident}
    return 1
signal.signal(signal.SIGINT, signal.default_int_handler)
main._run = no_match
main.main()
"""
    ending = subprocess.run(
        [sys.executable, "-c", program, "compare", "a", "b"], capture_output=True, text=True
    )
    assert ending.returncode == code
    assert ("twosec: error:" in ending.stderr) == (code == 2)
