import numpy as np
import pytest

from twosec.features.fourier import compiled_transforms, windowed_power
from twosec.features.fourier.odft import odft_between
from twosec.features.nrd import NrdSettings, compute_nrd
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra

both_ways = pytest.mark.parametrize("compiled", [False, True])


@both_ways
@pytest.mark.parametrize(
    ("count", "length", "size"), [(1, 32, 32), (17, 200, 256), (40, 400, 512), (3, 1103, 2048), (5, 400, 400)]
)
def test_power_is_that_of_the_dft(compiled, count, length, size):
    frames, (window,) = np.vsplit(np.random.default_rng(0).normal(size=(count + 1, length)).astype("f"), [-1])
    with compiled_transforms(compiled):
        power = windowed_power(frames, window, size)
    expected = np.abs(np.fft.rfft(frames.astype(float) * window, size)) ** 2
    np.testing.assert_allclose(power, expected, rtol=1e-5, atol=1e-5 * length)


@both_ways
@pytest.mark.parametrize("length", [32, 64, 512])
def test_the_odft_gives_a_sine_its_amplitude_and_central_phase(compiled, length):
    hanning = np.cos(np.pi * (np.arange(length) - (length - 1) / 2) / length) ** 2
    windows = np.float32([0 * hanning, 2 * hanning / hanning.sum()])
    cycles, starts = 0.2137, 3 * np.arange(19)
    samples = np.float32(0.5 * np.sin(2 * np.pi * cycles * np.arange(starts[-1] + length)))
    positions = np.full((19, 1), 2 * length * cycles - 0.5, np.float32)
    with compiled_transforms(compiled):
        values = odft_between(samples, starts, windows, starts % 2, positions)
    expected = 0.5 * np.exp(2j * np.pi * cycles * (starts + (length - 1) / 2)) * (starts % 2)
    np.testing.assert_allclose(values[:, 0], expected, atol=0.005)


@pytest.mark.parametrize(
    ("compute", "settings"), [(compute_cepstra, CepstraSettings()), (compute_nrd, NrdSettings(num_bands=20))]
)
def test_compiled_features_differ_only_by_rounding(compute, settings):
    rng, cycles = np.random.default_rng(0), np.cumsum(np.geomspace(80, 600, 16000)) / 16000
    samples = np.float32(0.3 * (cycles % 1) + rng.normal(0, 0.003, len(cycles)))
    with compiled_transforms():
        features = compute(samples, 16000, settings)
    plain = compute(samples, 16000, settings)
    assert plain.any(axis=1).mean() > 0.9
    assert 0 < np.abs(features - plain).max() < 1e-3
