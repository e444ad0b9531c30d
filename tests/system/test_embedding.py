import subprocess
import sys
from functools import partial
from types import SimpleNamespace

import kaldi_native_io
import networks
import numpy as np
import pytest

from twosec.errors import UnusableAudio, UserError
from twosec.io.audio import read_audio, write_audio
from twosec.io.conf import load_settings
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance
from twosec.io.formats.kaldi_ark import read_ark
from twosec.io.network import identify_network, load_network
from twosec.jobs.pool import Jobs
from twosec.pipeline.systems import FeatureSource
from twosec.pipeline.training import train_system
from twosec.system.expert_conf import ExpertSettings
from twosec.system.front_ends.base import Speech
from twosec.system.recogniser import System

RATE = 16000


@pytest.fixture
def write_network(tmp_path):
    return partial(networks.write_network, tmp_path / "tiny.onnx")


@pytest.fixture
def settings_for(root, tmp_path):
    def load(shipped, *lines):
        (tmp_path / "my.conf").write_text("\n".join([f'--config="{root}/conf/systems/{shipped}"', *lines]))
        return load_settings(ExpertSettings, tmp_path / "my.conf")

    return load


def beeper(speaker, take, seconds=2):
    """A "speaker" is a particular tone that comes and goes in noise."""
    times = np.arange(seconds * RATE) / RATE
    tone = np.sin(2 * np.pi * 300 * 1.18**speaker * times) * np.sin(10 * times).clip(0)
    return (0.2 * tone + np.random.default_rng([speaker, take]).normal(0, 0.01, len(times))).astype(
        np.float32
    ), RATE


@pytest.fixture
def background(tmp_path):
    utterances = []
    for speaker, take in np.ndindex(12, 2):
        write_audio(path := tmp_path / f"s{speaker}-{take}.wav", *beeper(speaker, take))
        utterances.append(Utterance(path.stem, f"s{speaker}", str(path)))
    return DataDir(utterances)


def test_the_network_is_fed_kaldis_filterbank_less_its_mean(
    write_network, settings_for, kaldi, corpora, tmp_path
):
    echo = write_network("embs = Flatten(feats)")
    (front_end,) = settings_for("embedding.conf", f"--features.network={echo}").systems[0].front_ends
    write_audio(tmp_path / "a.wav", *read_audio(min(corpora.glob("timit-sample/*/sa1.wav"))))
    (tmp_path / "wav.scp").write_text("a a.wav\n")
    options = ["--num-mel-bins=80", "--dither=0", "--window-type=hamming"]
    subprocess.run(
        [kaldi / "compute-fbank-feats", *options, "scp:wav.scp", "ark:a.ark"], cwd=tmp_path, check=True
    )
    ((_, bands),) = read_ark(tmp_path / "a.ark")
    fed = front_end.compute(Speech(*read_audio(tmp_path / "a.wav"))).reshape(-1, 80)
    np.testing.assert_allclose(fed, bands - bands.mean(axis=0), atol=5e-3)


def test_a_network_system_trains_saves_and_tells_new_speakers_apart(
    write_network, settings_for, background, tmp_path
):
    settings = settings_for("embedding.conf", f"--features.network={write_network()}")
    trained, skipped = train_system(settings, background, Jobs(1))
    trained.save(tmp_path / "system.npz")
    system = System.load(tmp_path / "system.npz")
    models = np.stack([system.enroll([beeper(speaker, 0)]) for speaker in (13, 15, 17)])
    scores = system.score(models, [beeper(speaker, 1) for speaker in (13, 15, 17)])
    assert not skipped
    assert scores.argmax(axis=0).tolist() == [0, 1, 2]

    write_network("embs = ReduceMax<axes=[1], keepdims=0>(feats)")
    load_network.cache_clear()
    with pytest.raises(UserError, match="is not the network with SHA-256"):
        system.score(models, [beeper(13, 1)])


def test_long_speech_is_embedded_in_pieces(write_network, settings_for):
    speech, conf = (
        Speech(*beeper(0, 0, seconds=4)),
        ("embedding.conf", f"--features.network={write_network()}"),
    )
    (whole,), (pieces,) = (
        settings_for(*conf, f"--features.max-frames={n}").systems[0].front_ends for n in (400, 200)
    )
    np.testing.assert_allclose(pieces.compute(speech), whole.compute(speech), rtol=1e-4)
    assert whole.compute(speech).shape == (1, 80)


def test_unsuitable_networks_are_explained(write_network, settings_for, tmp_path):
    def embed(network):
        settings_for("embedding.conf", f"--features.network={network}").systems[0].front_ends[0].compute(
            Speech(*beeper(0, 0))
        )

    with pytest.raises(UserError, match="num-mel-bins"):
        embed(write_network(bands=40))
    with pytest.raises(UserError, match=r"one input of \[batch, frames, bands\]"):
        embed(write_network(bands="4, 20"))
    with pytest.raises(UnusableAudio, match="NaN"):
        embed(write_network("roots = Sqrt(feats)\n embs = ReduceMean<axes=[1], keepdims=0>(roots)"))
    with pytest.raises(UserError, match="not an ONNX model"):
        embed(tmp_path / "my.conf")
    with pytest.raises(UserError, match="neither a file nor"):
        embed("models/absent.onnx")


def test_hub_ids_name_one_file(monkeypatch, tmp_path):
    def download(repository, file, revision):
        if revision == "gone":
            raise OSError("404 Not Found")
        (tmp_path / file).write_text(repository)
        return tmp_path / file

    files = {"a/one": ["README.md", "x.onnx"], "a/two": ["x.onnx", "y.onnx"]}
    hub = SimpleNamespace(
        hf_hub_download=download, list_repo_files=lambda repository, revision: files[repository]
    )
    monkeypatch.setitem(sys.modules, "huggingface_hub", hub)
    assert identify_network("a/one@v1")[0] == "a/one@v1:x.onnx"
    assert identify_network("a/two:y.onnx")[0] == "a/two:y.onnx"
    with pytest.raises(UserError, match="has 2 ONNX files"):
        identify_network("a/two")
    with pytest.raises(UserError, match=r"can't download .*404"):
        identify_network("a/one@gone")


def test_vectors_made_elsewhere_are_looked_up_by_id(settings_for, background, tmp_path):
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(15, 32))
    vectors = {
        f"s{n}-{take}": rng.normal(centres[n], 0.3).astype(np.float32) for n, take in np.ndindex(15, 2)
    }
    with kaldi_native_io.FloatVectorWriter(f"ark,scp:{tmp_path}/x.ark,{tmp_path}/x.scp") as writer:
        for key, vector in vectors.items():
            writer.write(key, vector)
    settings = settings_for("embedding-vectors.conf", f"--features.table={tmp_path}/x.scp")
    system, skipped = train_system(settings, background, Jobs(1))
    models = np.stack([system.enroll([Speech(*beeper(0, 0), f"s{n}-0")]) for n in (12, 13, 14)])
    scores = system.score(models, [Speech(*beeper(0, 0), f"s{n}-1") for n in (12, 13, 14)])
    assert not skipped
    assert np.array_equal(scores > 0, np.eye(3, dtype=bool))


def test_stored_vectors_are_scored_without_their_audio(settings_for, background, tmp_path):
    rng = np.random.default_rng(0)
    keys = [*(utterance.id for utterance in background.utterances), "a", "b"]
    with kaldi_native_io.FloatVectorWriter(f"ark,scp:{tmp_path}/x.ark,{tmp_path}/x.scp") as writer:
        for key in keys:
            writer.write(key, rng.normal(size=32).astype(np.float32))
    settings = settings_for("embedding-vectors.conf", f"--features.table={tmp_path}/x.scp")
    system, _ = train_system(settings, background, Jobs(1))
    absent, skipped = [Utterance(key, key, str(tmp_path / "gone.wav")) for key in "abc"], {}
    (_, enrolled), (_, tests) = FeatureSource.open(system, "test", None, absent).read(absent, skipped)
    scores = system.score_features(system.with_moments([system.raw_model(enrolled)]), tests)
    model = system.enroll([Speech(*beeper(0, 0), "a")])
    assert np.array_equal(scores, system.score(model[None], [Speech(*beeper(0, 0), "b")]))
    assert list(skipped) == ["c"]
