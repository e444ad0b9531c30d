import subprocess
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, signal

from twosec.errors import UnusableAudio, UserError
from twosec.features.framing import FrameSettings, frame_starts
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.features.spectral.spectrum import SpectrumSettings, power_spectra
from twosec.io.conf import load_settings
from twosec.io.formats.kaldi_ark import read_ark

ENERGY_AND_DELTAS = {"use_energy": True, "first_cep": 0, "num_ceps": 14, "delta_order": 2}


@pytest.fixture
def voicebox(root):
    return load_settings(CepstraSettings, root / "conf/mfcc_voicebox.conf")


def noise(count=8000):
    return (0.1 * np.random.default_rng(0).standard_normal(count)).astype(np.float32)


@pytest.mark.parametrize(
    ("audio", "expected", "changes"),
    [(f"{rate}", f"mfcc13_{rate}", {}) for rate in (8000, 16000, 44100)]
    + [(name, f"mfcc13_E0dD_{name}", ENERGY_AND_DELTAS) for name in ("8000", "16000", "44100", "gap_8000")]
    + [("44100", "mfcc13_44100_n512", {"frame_length": 11.61})],
)
def test_agrees_with_voicebox(golden, voicebox, audio, expected, changes):
    samples, rate = soundfile.read(golden / f"signal_{audio}.wav", dtype="float32")
    ours = compute_cepstra(samples, rate, replace(voicebox, **changes))
    assert ours.dtype == np.float32
    np.testing.assert_allclose(ours, np.loadtxt(golden / f"{expected}.txt"), atol=1e-3, rtol=0)


@pytest.mark.parametrize(
    ("program", "options", "ours_only"),
    [
        ("mfcc", "", ""),
        ("mfcc", "num-mel-bins=30 num-ceps=24 high-freq=-400 snip-edges=false use-energy=false", ""),
        ("mfcc", "window-type=hamming raw-energy=false remove-dc-offset=false cepstral-lifter=0", ""),
        ("mfcc", "window-type=blackman energy-floor=1e5", ""),
        ("mfcc", "window-type=sine preemphasis-coefficient=0", "delta-order=2"),
        ("fbank", "num-mel-bins=80 window-type=hamming use-energy=false", "num-ceps=0"),
        ("fbank", "use-power=false use-energy=true", "num-ceps=0"),
    ],
)
def test_agrees_with_kaldi_on_real_speech(root, kaldi, corpora, tmp_path, program, options, ours_only):
    speech = {
        p.parent.name: soundfile.read(p, dtype="float32")[0] for p in corpora.glob("timit-sample/*/sa1.wav")
    }
    for name, samples in speech.items():
        soundfile.write(tmp_path / f"{name}.wav", samples, 16000, "PCM_16")
    (tmp_path / "wav.scp").write_text("".join(f"{name} {name}.wav\n" for name in speech))
    flags = " ".join(f"--{option}" for option in options.split())
    command = f"{kaldi}/compute-{program}-feats --dither=0 {flags} scp:wav.scp ark:-"
    if "delta" in ours_only:
        command += f" | {kaldi}/add-deltas ark:- ark:-"
    subprocess.run(f"{command} >out.ark", shell=True, cwd=tmp_path, check=True, capture_output=True)

    settings = load_settings(CepstraSettings, root / "conf/mfcc_kaldi.conf")
    settings = settings.with_text(dict(option.split("=") for option in f"{options} {ours_only}".split()))
    theirs = dict(read_ark(tmp_path / "out.ark"))
    assert len(theirs) == 16
    for name, samples in speech.items():
        np.testing.assert_allclose(compute_cepstra(samples, 16000, settings), theirs[name], atol=1e-2, rtol=0)


def test_lpc_cepstra_are_those_of_the_all_pole_fit():
    samples = signal.lfilter([1], [1, -1.2, 0.7], noise(512)).astype(np.float32)
    plain = {
        "preemphasis_coefficient": 0,
        "remove_dc_offset": False,
        "cepstral_lifter": 0,
        "use_energy": False,
    }
    settings = CepstraSettings(envelope="lpc", frame_length=32, window_type="hamming", first_cep=1, **plain)
    frame = samples * np.hamming(512)
    lags = np.correlate(frame, frame, "full")[511:524]
    inverse = np.r_[1, -linalg.solve_toeplitz(lags[:-1], lags[1:])]
    expected = 2 * np.fft.irfft(-np.log(np.abs(np.fft.rfft(inverse, 8192))))[1:14]
    np.testing.assert_allclose(compute_cepstra(samples, 16000, settings)[0], expected, atol=1e-3)


def test_linear_bands_are_evenly_spaced():
    settings = CepstraSettings(envelope="linear", num_mel_bins=15, low_freq=0, num_ceps=0, use_energy=False)
    for band in (0, 6, 14):
        tone = np.sin(2 * np.pi * 500 * (band + 1) * np.arange(1600) / 16000)
        assert (compute_cepstra(tone, 16000, settings).argmax(axis=1) == band).all()


@pytest.mark.parametrize("remedy", [{"norm_means": True}, {"rasta": True}])
def test_mean_subtraction_and_rasta_remove_a_fixed_channel(remedy):
    clean = noise(16000)
    filtered = signal.lfilter([3, 1.5], [1], clean)

    def change(settings):
        return np.abs(
            compute_cepstra(clean, 16000, settings) - compute_cepstra(filtered, 16000, settings)
        ).mean()

    assert change(CepstraSettings(**remedy)) < 0.2 * change(CepstraSettings())


def test_variance_normalisation():
    features = compute_cepstra(noise(), 16000, CepstraSettings(norm_means=True, norm_vars=True))
    np.testing.assert_allclose([features.mean(axis=0), features.std(axis=0) - 1], 0, atol=1e-5)


def test_resampling_gives_the_features_of_the_new_rate():
    def chord(rate):
        return sum(np.sin(2 * np.pi * f * np.arange(rate) / rate) for f in range(110, 3400, 110)) / 40

    settings = CepstraSettings(sample_frequency=8000, high_freq=3300, low_freq=100)
    resampled, native = (compute_cepstra(chord(rate), rate, settings) for rate in (44100, 8000))
    np.testing.assert_allclose(resampled[5:-5], native[5:-5], atol=0.02)


@pytest.mark.parametrize("changes", [{}, {"envelope": "lpc"}, {"convention": "voicebox"}, {"dither": 1}])
@pytest.mark.parametrize("silent", [slice(2000, 5000), slice(None)])
def test_digital_silence_gives_finite_features(changes, silent):
    samples = noise()
    samples[silent] = 0
    settings = CepstraSettings(norm_means=True, norm_vars=True, delta_order=2, **changes)
    assert np.isfinite(compute_cepstra(samples, 16000, settings)).all()


def test_spans_give_the_frames_of_each_piece(voicebox):
    samples, spans = noise(), np.array([[0.01, 0.042], [0.042, 0.05], [0.2, 0.4]])
    pieces = [compute_cepstra(samples[a:b], 16000, voicebox) for a, b in [(160, 672), (3200, 6400)]]
    assert len(pieces[0]) == 3
    np.testing.assert_allclose(compute_cepstra(samples, 16000, voicebox, spans), np.vstack(pieces), atol=1e-4)


@given(st.lists(st.integers(0, 20000), min_size=2, max_size=20, unique=True))
def test_no_frame_crosses_the_edge_of_a_span(edges):
    edges = np.array(sorted([*edges, 30000]))
    starts = frame_starts(30000, 16000, FrameSettings(), np.column_stack([edges[:-1], edges[1:]]) / 16000)
    assert (np.searchsorted(edges, starts, "right") == np.searchsorted(edges, starts + 399, "right")).all()


def test_audio_shorter_than_a_frame_is_refused():
    with pytest.raises(UnusableAudio, match="10 ms is too short for one frame of 25 ms"):
        compute_cepstra(noise(160), 16000, CepstraSettings())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"num_ceps": 30}, "raise --num-mel-bins"),
        ({"num_mel_bins": 200}, "no FFT bin"),
        ({"high_freq": 9000}, "don't fit audio at 16000 Hz"),
        ({"frame_length": 0.025}, "in milliseconds"),
    ],
)
def test_impossible_settings_name_the_remedy(changes, message):
    with pytest.raises(UserError, match=message):
        compute_cepstra(noise(), 16000, CepstraSettings(**changes))


def test_an_fft_without_padding_has_the_frames_own_bins():
    # Kaldi's own FFT is too imprecise at such lengths to check against.
    plain = SpectrumSettings(preemphasis_coefficient=0, remove_dc_offset=False, window_type="hamming")
    settings = replace(plain, round_to_power_of_two=False)
    block = next(power_spectra(noise(), np.array([100]), 16000, settings))
    expected = np.abs(np.fft.rfft(noise()[100:500] * np.hamming(400))) ** 2
    np.testing.assert_allclose(block.power[0], expected, rtol=1e-3)
