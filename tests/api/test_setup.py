"""Models with a network: `twosec setup` and `train --network`, and the stores that carry them."""

import hashlib
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from networks import THREE_D_SPEAKER, write_network
from servers import serving
from sounds import narrow, noise, said, write

import twosec
from twosec.api import setup as setting_up
from twosec.api import training
from twosec.corpora.librispeech import PARTS, CorpusPart
from twosec.io import network as network_module
from twosec.io.audio import read_audio
from twosec.system.recogniser import System

TINY_NEURAL = """
--front-end=network
--features.window-seconds=2
--backend=embedding
--norm.kind=s
--calibration.retrain=false
--calibration.conditions=4
"""


@pytest.fixture(scope="module")
def given(tmp_path_factory, root):
    """A tiny network, and a LibriSpeech with 14 synthetic readers of the background and one of the tests."""
    folder = tmp_path_factory.mktemp("given")
    (folder / "tiny.conf").write_text(TINY_NEURAL)
    listed = (root / "conf/two_second_protocol/background/wav.scp").read_text().split()[1::2]
    for part, first in (("dev-other", 100), ("test-other", 107)):
        by_reader = {path.split("/")[1]: path for path in listed if path.startswith(part)}
        for speaker, path in zip(range(first, first + 7), by_reader.values(), strict=False):
            write(folder / "LibriSpeech" / path, said(speaker, 0, 4), format="FLAC")
        write(folder / "LibriSpeech" / part / "9/9/9-9-0.flac", said(0), format="FLAC")
    write(folder / "LibriSpeech/dev-clean/84/121123/84-121123-0000.flac", said(0), format="FLAC")
    network = write_network(folder / "tiny.onnx", metadata=THREE_D_SPEAKER)
    return {"network": network, "corpus": folder, "conf": folder / "tiny.conf", "jobs": 1}


def forget_networks():
    network_module._carried.clear()
    network_module.load_network.cache_clear()


def test_setup_makes_the_default_of_stores_compare_link_and_embed(command, home, given, tmp_path):
    a, b = write(tmp_path / "a.wav", said(0)), write(tmp_path / "b.wav", said(0, 1))
    printed = command("enroll", "old", "Rui", a)
    assert "shipped with twosec" in printed
    assert "`twosec setup` adds" in printed
    assert "`twosec setup` adds" not in command("list", "old")

    options = ("--network", given["network"], "--corpus", given["corpus"], "--config", given["conf"])
    assert "on 14 speakers" in command("setup", *options, "--nj=1")
    assert {path.name for path in (home / "model").iterdir()} == {
        "system.npz",
        "network.onnx",
        "population.txt",
    }
    command("enroll", "new", "Rui", a)
    assert "`twosec migrate` moves" in command("list", "old")
    command("migrate", "old")
    model = {"name": "from twosec setup, with tiny.onnx", "checksum": twosec.Model.load().checksum}
    for question in (("identify", "new", b), ("verify", "old", "Rui", b), ("compare", a, b), ("link", a, b)):
        assert model.items() <= command(*question, "--threshold=-99", "--json")["model"].items()
        assert model["name"] in command(*question, "--threshold=-99")
    expected = System.load(home / "model/system.npz").embed(said(0, 1))
    np.testing.assert_allclose(twosec.embed(said(0, 1)), expected, atol=1e-3)
    with pytest.raises(twosec.UserError, match="gives no vector"):
        twosec.embed(noise())


def test_a_store_and_a_model_need_nothing_else(given, background, tmp_path):
    network, model = shutil.copy(given["network"], tmp_path / "mine.onnx"), tmp_path / "model"
    twosec.train(background, model, network=network, conf=given["conf"], jobs=1)
    network.unlink()
    forget_networks()
    vector = System.load(model / "system.npz").embed(said(0))
    forget_networks()
    np.testing.assert_allclose(twosec.embed(said(0), model=model), vector, atol=1e-3)
    # The tiny network tells sounds apart and not speakers, so it must have no say in counting voices.
    assert twosec.Store(tmp_path / "s", model).enroll("Rui", said(0, 0, 12)).speaker
    before = twosec.Store(tmp_path / "s").verify("Rui", said(0, 1))

    write_network(model / "network.onnx")
    forget_networks()
    with pytest.raises(twosec.UserError, match="is not the network with SHA-256"):
        twosec.compare(said(0), said(1), model=model)
    shutil.rmtree(model)
    assert twosec.Store(tmp_path / "s").verify("Rui", said(0, 1)) == before


def test_an_interrupted_setup_leaves_the_earlier_default_whole(home, given, monkeypatch):
    twosec.setup(**given)
    before = twosec.compare(said(0), said(1))

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "network_content", interrupt)
        twosec.setup(**given)
    assert twosec.compare(said(0), said(1)) == before
    twosec.setup(**given)
    assert len([*home.glob(".models/*")]) == 1


def test_setup_refuses_early(home, given, tmp_path):
    with pytest.raises(twosec.UserError, match="0 of the background speakers"):
        twosec.setup(**given | {"corpus": tmp_path})
    with pytest.raises(twosec.UserError, match="--network-config"):
        twosec.setup(**given | {"network": write_network(tmp_path / "bare.onnx")})
    assert not home.exists()


def test_the_corpus_is_downloaded_once_and_only_the_background_is_kept(home, given, tmp_path, monkeypatch):
    files = {}
    for part in setting_up.DOWNLOADED_PARTS:
        shutil.make_archive(tmp_path / part, "gztar", given["corpus"], f"LibriSpeech/{part}")
        files[f"/{part}.tar.gz"] = content = (tmp_path / f"{part}.tar.gz").read_bytes()
        monkeypatch.setitem(PARTS, part, CorpusPart(0, f"sha256:{hashlib.sha256(content).hexdigest()}"))
    listed = setting_up._background(given["corpus"])
    sources = {utterance.id for utterance in listed.utterances}
    protocol = setting_up._listed()
    monkeypatch.setattr(
        setting_up,
        "_listed",
        lambda: protocol.having(each for each in protocol.utterances if each.id in sources),
    )
    with serving(files) as server:
        options = given | {"corpus": None, "download_url": server.url}
        server.cuts += [None, 5000, 0]
        with pytest.raises(twosec.UserError, match=r"can't download .*test-other"):
            twosec.setup(**options)
        server.requests.clear()
        for _ in range(2):
            assert twosec.setup(**options).speakers["wideband"] == 14
    assert server.requests == [("GET", "/test-other.tar.gz", 5000)]
    assert {path.stem for path in home.rglob("*.flac")} == sources
    assert not [*home.rglob("*.gz")]


@pytest.mark.parametrize("is_pinned", [True, False])
def test_the_default_network_comes_from_the_hub_at_its_revision_and_sum(home, given, tmp_path, is_pinned):
    repository, _, rest = network_module.DEFAULT_NETWORK.partition("@")
    content = given["network"].read_bytes()
    pin = f"PINNED_SHA256[DEFAULT_NETWORK] = '{hashlib.sha256(content).hexdigest()}'" if is_pinned else ""
    program = f"from twosec.io.network import *\n{pin}\nfrom twosec.cli.main import main\nmain()"
    arguments = ["setup", "--corpus", given["corpus"], "--config", given["conf"], "--nj=1", "--json"]
    with serving({f"/{repository}/resolve/{rest.replace(':', '/')}": content}) as server:
        hub = {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_DISABLE_TELEMETRY": "1"}
        environment = {name: text for name, text in os.environ.items() if not name.startswith("HF_")} | hub
        run = subprocess.run(
            [sys.executable, "-c", program, *arguments], env=environment, capture_output=True, text=True
        )
    if is_pinned:
        assert json.loads(run.stdout)["model"] == str(home / "model"), run.stderr
        assert (home / "model/network.onnx").read_bytes() == content
    else:
        assert run.returncode == 2
        assert "not aa3cfc16" in run.stderr


def test_after_setup_with_campplus_one_system_names_speakers_in_both_bands(neural_model, corpora, tmp_path):
    store = twosec.Store(tmp_path / "s", neural_model)
    readers = {
        reader: sorted(corpora.glob(f"librispeech/dev-clean/{reader}/*/*.flac")) for reader in ("84", "174")
    }
    store.enroll("84", readers["84"][0])
    assert store.enroll("174", narrow(read_audio(readers["174"][0]))).speaker.bands == ["telephone"]
    wide, call = store.identify(readers["84"][1], narrow(read_audio(readers["174"][1])))
    assert [(rank.name, rank.band) for rank in wide.ranking] == [("84", "wideband"), ("174", "telephone")]
    assert (wide.speaker, call.speaker, call.ranking[1].band) == ("84", "174", "telephone")
    assert store.model.caveat is None
