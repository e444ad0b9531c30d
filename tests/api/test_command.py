import os
import subprocess
import sys

import pytest
from sounds import narrow, noise, said, stereo, write


def test_a_store_from_start_to_end(command, tmp_path, tiny_model):
    for speaker, name in enumerate(["Rui", "Ana Sá"]):
        write(tmp_path / "people" / name / "it's $a |.wav", said(speaker, 0, 8))
    test = write(tmp_path / "-a $(b) é|", said(1, 1))
    assert "Ana Sá: " in command("enroll", "s", "people", "--model", tiny_model)
    assert "in 2 recordings" in command("enroll", "s", "Rui", write(tmp_path / "more.wav", said(0, 1)))
    printed = " ".join(command("identify", "--threshold=-9", "s", "--", test.name).split())
    assert printed.startswith(f"{test.name}: Ana Sá ")
    assert "calibrated for synthetic voices" in printed
    assert command("verify", "s", "Ana Sá", test, "--threshold=-9").startswith("match")
    assert command("verify", "s", "Rui", test, "--threshold=3", code=1).startswith("no match")
    command("migrate", "s", "t", "--model", tiny_model / "telephone.npz")
    command("remove", "s", "Ana Sá")
    assert f"{test}: unknown" in command("identify", "s", test, "--threshold=9", code=1)
    assert [speaker["name"] for speaker in command("list", "s", "--json")["speakers"]] == ["Rui"]
    assert "2 speakers" in command("list", "t")


def test_the_worst_answer_sets_the_exit_code_and_the_others_are_still_given(command, tmp_path, store_path):
    files = write(tmp_path / "a.wav", said(1, 1)), write(tmp_path / "b.wav", noise())
    answer = command(
        "identify", store_path, files[0], "--json", "--top=2", "--threshold=-9", files[1], code=3
    )
    assert [
        (result["decision"], result["speaker"], len(result["ranking"])) for result in answer["results"]
    ] == [
        ("match", "Ana", 2),
        ("cannot tell", None, 0),
    ]
    assert "left out" in command("enroll", store_path, "Ana", *files, code=3)


def test_each_side_of_compare_has_its_own_channel_and_span(command, tmp_path, tiny_model):
    call = write(tmp_path / "call.wav", stereo(said(0, 0, 8), said(1, 0, 8)))
    both = "compare", call, call, "--model", tiny_model
    assert "choose a channel" in command(*both, code=3)
    answer = command(*both, "--channel=left", "--end-a=4", "--start-b=0:04.5", "--threshold=-99", "--json")
    assert [(recording["channel"], recording["start"]) for recording in answer["recordings"]] == [
        (1, 0),
        (1, 4.5),
    ]
    assert "times as likely" in command(*both, "--channel=A", "--channel-b=2", "--threshold=9", code=1)
    assert "speaker 2: 1 recording" in command("link", call, "--model", tiny_model)


def test_a_file_name_cannot_steer_the_terminal(command, tmp_path, store_path):
    write(tmp_path / "odd" / os.fsdecode(b"\x1b[2J\n\xff.wav"), noise())
    assert command("identify", store_path, "odd", code=3).startswith(r"odd/\x1b[2J\n\udcff.wav: cannot tell")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("identify STORE a.wav absent.wav", "no file or folder absent.wav"),
        ("identify absent a.wav", "there is no store"),
        ("identify STORE a.wav --channel 2", "1 channel(s)"),
        ("identify STORE a.wav --start soon", "invalid time"),
        ("identify STORE a.wav --threshold nan", "finite"),
        ("identify STORE a.wav --top -1", "1 or more"),
        ("identify STORE a.wav --tip 1", "unrecognized"),
        ("verify STORE Anna a.wav", "did you mean Ana?"),
        ("enroll STORE a.wav", "a name and its audio"),
        ("enroll STORE a.wav a.wav", "looks like a file"),
        ("migrate STORE STORE", "another model"),
        ("compare a.wav a.wav --model a.wav", "not a twosec system"),
        ("train . --model m", "belongs to no speaker"),
        ("recipe timmit x", "did you mean timit?"),
    ],
)
def test_errors_have_a_message_and_code_2(command, tmp_path, store_path, line, message):
    write(tmp_path / "a.wav", said(0))
    assert message in command(*(store_path if word == "STORE" else word for word in line.split()), code=2)


def imported_by(*arguments):
    program = [sys.executable, "-X", "importtime", "-c", "from twosec.cli.main import main; main()"]
    run = subprocess.run([*program, *map(str, arguments)], capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in run.stderr.splitlines()}


def test_a_cold_start_imports_nothing_slow(command, tmp_path):
    assert "numpy" not in imported_by("identify", "--help")
    files = write(tmp_path / "a.wav", said(0)), write(tmp_path / "b.wav", narrow(said(0)))
    command("enroll", "s", "a", files[0])
    imported = imported_by("identify", "s", *files)
    assert "numpy" in imported
    assert not imported & {"scipy", "sklearn", "pandas", "numba", "matplotlib", "psutil", "tqdm", "av", "bs4"}


def test_every_format_gets_its_right_answer(command, corpora):
    formats = corpora / "formats"
    command("enroll", "s", "reader", formats / "speech/pcm_le_16k.sph")
    command("enroll", "s", "counter", formats / "sph2pipe/123_1pcle.wav")
    answers = {}
    for result in command("identify", "s", formats, "--json", code=3)["results"]:
        answers.setdefault(result["recording"]["file"], []).append(result)
    assert len(answers) == len([path for path in formats.rglob("*") if path.is_file()])
    for file, sides in answers.items():
        folder, name = file.split("/")[-2:]
        if folder == "speech":
            assert [result["speaker"] for result in sides] == ["reader", None][: 1 + ("stereo" in name)], name
            assert sides[0]["ranking"][0]["band"] == ("telephone" if "8k" in name else "wideband")
        elif folder == "sph2pipe":
            twin = answers[file.replace("_shn", "").replace(".sph", ".wav")]
            ours, theirs = (
                [rank["log10_lr"] for result in results for rank in result["ranking"]]
                for results in (sides, twin)
            )
            assert ours == pytest.approx(theirs, rel=1e-3)
            # Where there is a second channel, it is the first upside down.
            assert [side["speaker"] for side in sides] == ["counter"], name
        else:
            assert {result["decision"] for result in sides} == {
                "unknown" if "voice" in name else "cannot tell"
            }
