import subprocess
import sys

import numpy as np
import pytest
import soundfile
from waveforms import RATE, hiss, vowel

from twosec.errors import UserError
from twosec.features.augment.degradation import DegradationSettings
from twosec.io.audio import read_audio, write_audio
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance, file_source
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.degradation import degrade_data
from twosec.pipeline.impulsiveness import estimate_alphas
from twosec.recipes.noise.data import copy_noises


@pytest.fixture
def data(tmp_path):
    """Three speakers with two segments each; the id of one would be a path."""
    utterances = []
    for speaker, f0 in (("a", 110), ("b", 170), ("../c", 240)):
        write_audio(path := tmp_path / f"{f0}.wav", vowel(f0, seconds=1.0), RATE)
        utterances += [
            Utterance(
                f"{speaker}-{n}", speaker, file_source(path), str(f0), n / 2, n / 2 + 0.5, spans=((0.1, 0.4),)
            )
            for n in range(2)
        ]
    return DataDir(utterances, {"a": "m"})


@pytest.fixture
def noise_dir(tmp_path):
    (folder := tmp_path / "noise files").mkdir()
    soundfile.write(folder / "Short.flac", hiss(0.1, 0.1), 19980)
    soundfile.write(folder / "stereo.wav", hiss(4, 0.1).reshape(-1, 2), 44100)
    return folder


def degraded(data, folder, noise_files=(), seed=0, jobs=1, **options):
    out = OutputDir(folder)
    with out.drafting():
        degrade_data(data, DegradationSettings(**options), noise_files, 0, seed, out, Jobs(jobs))
        for path in out.path.iterdir():
            path.replace(folder / path.name)
    return read_data_dir(folder)


def samples_of(data):
    return {
        utterance.id: read_audio(utterance.source, None, utterance.start, utterance.end).samples
        for utterance in data.utterances
    }


def run(root, tool, *arguments):
    return subprocess.run([sys.executable, root / "steps" / tool, *arguments], capture_output=True, text=True)


def assert_snr(clean, noisy, snr):
    assert clean.keys() == noisy.keys()
    for key, speech in clean.items():
        assert 10 * np.log10(np.sum(speech**2) / np.sum((noisy[key] - speech) ** 2)) == pytest.approx(
            snr, abs=0.05
        )


def test_the_tool_mixes_a_folder_of_noise_at_the_snr_and_keeps_the_tables(root, data, noise_dir, tmp_path):
    data.write(tmp_path / "data")
    (tmp_path / "data/trials").write_text("a a-0 target\n")
    done = run(
        root, "degrade_data.py", "--noise-dir", noise_dir, "--snr=4", tmp_path / "data", tmp_path / "out"
    )
    assert done.returncode == 0, done.stderr
    copy = read_data_dir(tmp_path / "out")
    assert_snr(samples_of(data), samples_of(copy), 4)
    assert copy.genders == {"a": "m"}
    assert {utterance.spans for utterance in copy.utterances} == {((0.1, 0.4),)}
    assert (tmp_path / "out/trials").read_text() == "a a-0 target\n"
    assert len(list((tmp_path / "out/wav").iterdir())) == len(data)


@pytest.mark.parametrize(("kind", "snr"), [("babble", 10), ("pink", 30), ("white", 70), ("stable", 40)])
def test_the_files_keep_the_snr(data, tmp_path, kind, snr):
    copy = degraded(data, tmp_path / "out", noise=(kind,), snr=(snr,))
    assert_snr(samples_of(data), samples_of(copy), snr)


def test_draws_follow_the_id_and_seed_not_the_jobs_or_the_company(data, tmp_path):
    def last(data, name, **options):
        return samples_of(degraded(data, tmp_path / name, noise=("machine",), handset_db=3, **options))["b-1"]

    whole = last(data, "whole", jobs=2)
    np.testing.assert_array_equal(last(data.having(data.utterances[-1:]), "alone"), whole)
    assert not np.array_equal(last(data, "reseeded", seed=1), whole)


def test_spans_follow_a_change_of_speed(data, tmp_path):
    copy = degraded(data, tmp_path / "out", speed=(1.25,))
    np.testing.assert_allclose(copy.utterances[0].spans, [(0.08, 0.32)])


def test_silent_speech_is_listed_and_silent_noise_refused(data, tmp_path):
    write_audio(silence := tmp_path / "110.wav", np.zeros(RATE), RATE)
    assert len(degraded(data, tmp_path / "out", noise=("white",))) == 4
    assert "a-0 its audio is digital silence" in (tmp_path / "out/skipped.txt").read_text()
    with pytest.raises(UserError, match=r"110\.wav can't serve as noise"):
        degraded(data, tmp_path / "other", [silence], noise=("recorded",))


def test_generated_stable_noise_reads_back_with_its_alpha(root, tmp_path):
    done = run(root, "generate_noise.py", "--noise=stable", "--alpha=0.8", "--seconds=20", tmp_path / "n.wav")
    assert done.returncode == 0, done.stderr
    (result,), _ = estimate_alphas([tmp_path / "n.wav"], "")
    assert result.value == pytest.approx(0.8, abs=0.03)


def test_alpha_is_given_for_each_channel_and_silence_is_listed(noise_dir):
    write_audio(noise_dir / "silence.wav", np.zeros(800), 8000)
    results, skipped = estimate_alphas([noise_dir], "")
    assert [result.test_set for result in results] == [
        "Short.flac",
        "stereo.wav, channel 1",
        "stereo.wav, channel 2",
    ]
    assert results[1].value == pytest.approx(2, abs=0.05)
    assert list(skipped) == ["silence.wav"]


def test_noises_are_chosen_by_name_in_any_case(noise_dir, tmp_path):
    assert copy_noises(noise_dir, (), tmp_path) == ["short", "stereo"]
    assert copy_noises(noise_dir, ("SHORT",), tmp_path) == ["short"]
    with pytest.raises(UserError, match="did you mean stereo"):
        copy_noises(noise_dir, ("sterio",), tmp_path)


def test_the_noisex_alphas_are_the_reference_ones(corpora):
    results, _ = estimate_alphas([corpora / "noisex92"], "")
    expected = {
        "babble": 1.84,
        "f16": 1.97,
        "factory1": 1.92,
        "factory2": 1.86,
        "machinegun": 0.69,
        "white": 1.99,
    }
    assert {result.test_set.removesuffix(".flac"): result.value for result in results} == pytest.approx(
        expected, abs=0.006
    )
