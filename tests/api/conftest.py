import json
import shutil
import signal
import sys

import pytest
from sounds import TINY_SYSTEM, said, write

import twosec
from twosec.cli.main import main


@pytest.fixture(scope="session")
def tiny_confs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("confs")
    for band, rate in (("wideband", 16000), ("telephone", 8000)):
        (folder / band).write_text(TINY_SYSTEM.format(rate=rate))
    return {path.name: path for path in folder.iterdir()}


@pytest.fixture(scope="session")
def background(tmp_path_factory):
    folder = tmp_path_factory.mktemp("back ground's $HOME")
    for speaker in range(100, 116):
        for take in range(2):
            write(folder / f"voice {speaker}" / f"{take}.wav", said(speaker, take, 4))
    return folder


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, background, tiny_confs):
    folder = tmp_path_factory.mktemp("model")
    twosec.train(background, folder, confs=tiny_confs, jobs=1, population="synthetic voices")
    return folder


@pytest.fixture
def model(request):
    return twosec.Model.shipped() if request.param == "shipped" else request.getfixturevalue("neural_model")


@pytest.fixture(scope="session")
def three_enrolled(tmp_path_factory, tiny_model):
    path = tmp_path_factory.mktemp("store") / "voices"
    for speaker, name in enumerate(["Rui", "Ana", "Zé"]):
        twosec.Store(path, tiny_model).enroll(name, said(speaker, 0, 8))
    return path


@pytest.fixture
def store_path(tmp_path, three_enrolled):
    return shutil.copy(three_enrolled, tmp_path / "my voices?#%.db")


@pytest.fixture
def store(store_path):
    return twosec.Store(store_path)


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs `twosec` in this process, checks its exit code, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["twosec", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        printed = capsys.readouterr()
        assert ending.value.code == code, printed
        return json.loads(printed.out) if "--json" in arguments else printed.out + printed.err

    return run
