"""The cepstral front end: mel, linear or LPC cepstra, or the log filterbank under them."""

import zlib
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats, Ints
from twosec.errors import UserError
from twosec.features.framing import frame_starts, resample
from twosec.features.spectral.filterbank import Filterbank, cosine_transform, filterbank, lifter_gains
from twosec.features.spectral.lpc import lag_transform, levinson, lpc_cepstra
from twosec.features.spectral.spectrum import SpectrumSettings, power_spectra
from twosec.features.spectral.trajectories import TrajectorySettings, shape_trajectories
from twosec.settings import option

KALDI_FULL_SCALE = 32768.0
KALDI_FLOOR = float(np.finfo(np.float32).eps)
VOICEBOX_POWER_FLOOR = 1e-20
NEMO_GUARD = 2.0**-24
SMALLEST = float(np.finfo(np.float32).tiny)


@dataclass(frozen=True)
class CepstraSettings(TrajectorySettings, SpectrumSettings):
    """The defaults are Kaldi's MFCC without dither."""

    convention: str = option(
        "kaldi",
        "whose sample scale, log floor and energy to follow; torchaudio is Kaldi's with samples within +-1",
        choices=("kaldi", "voicebox", "torchaudio", "nemo"),
    )
    dither: float = option(0.0, "deviation of added noise, in 16-bit steps", minimum=0, maximum=32768)
    envelope: str = option(
        "mel",
        "mel bands, Slaney's mel bands (as in librosa), linear bands or linear prediction",
        choices=("mel", "slaney", "linear", "lpc"),
    )
    num_mel_bins: int = option(23, "bands; 0 is Voicebox's rule, 3 ln(rate)", minimum=0, maximum=1024)
    low_freq: float = option(20.0, "lower edge of the bands, Hz", minimum=0)
    high_freq: float = option(0.0, "upper edge of the bands, Hz; 0 or less counts from half the rate")
    use_power: bool = option(True, "bands sum power; if false, magnitude")
    lpc_order: int = option(12, "poles of --envelope=lpc", minimum=1, maximum=100)
    num_ceps: int = option(13, "cepstra; 0 gives the log bands themselves", minimum=0, maximum=1024)
    first_cep: int = option(0, "0 starts at c0, 1 leaves it out", choices=(0, 1))
    cepstral_lifter: float = option(22.0, "0 for none", minimum=0)
    use_energy: bool = option(True, "log energy comes first; in Kaldi's convention it replaces c0")
    raw_energy: bool = option(True, "energy before pre-emphasis and the window")
    energy_floor: float = option(0.0, "least energy, before the log", minimum=0)

    def check(self) -> None:
        super().check()
        if self.envelope == "lpc" and not self.num_ceps:
            raise UserError("--num-ceps=0 gives log bands, and --envelope=lpc has none")
        if self.envelope != "lpc" and (self.num_mel_bins or self.sample_frequency):
            self.bands_at(self.rate_for(0))

    def bands_at(self, rate: int) -> int:
        count = self.num_mel_bins or int(3 * np.log(rate))
        if self.first_cep + self.num_ceps > count:
            raise UserError(f"--num-ceps={self.num_ceps} needs more than {count} bands; raise --num-mel-bins")
        return count

    def filterbank_at(self, rate: int) -> Filterbank:
        high = self.high_freq if self.high_freq > 0 else rate / 2 + self.high_freq
        if not self.low_freq < high <= rate / 2:
            raise UserError(
                f"bands from {self.low_freq:g} to {high:g} Hz don't fit audio at {rate} Hz; "
                "change --low-freq, --high-freq or --sample-frequency"
            )
        return filterbank(
            self.envelope, self.bands_at(rate), self.fft_length_at(rate), rate, self.low_freq, high
        )


def compute_cepstra(
    samples: Floats, rate: int, settings: CepstraSettings, spans: Floats | None = None
) -> Floats:
    """Samples in [-1, 1] to float32 [frames, dim]. `spans` ([n, 2] seconds) limits the frames."""
    samples = resample(np.asarray(samples, dtype=np.float32), rate, rate := settings.rate_for(rate))
    starts = frame_starts(len(samples), rate, settings, spans)
    if settings.dither:
        noise = np.random.default_rng(zlib.crc32(samples.tobytes())).standard_normal(len(samples), np.float32)
        samples = samples + noise * (settings.dither / KALDI_FULL_SCALE)
    envelopes, energy, peak_power = _envelopes(samples, starts, rate, settings)

    kaldi = settings.convention != "voicebox"
    gain = KALDI_FULL_SCALE**2 if settings.convention == "kaldi" else 1.0
    floor = KALDI_FLOOR if kaldi else VOICEBOX_POWER_FLOOR * peak_power
    if settings.convention == "nemo":  # which adds its floor
        envelopes, floor = envelopes + NEMO_GUARD, NEMO_GUARD
    orders = range(settings.first_cep, settings.first_cep + settings.num_ceps)
    if settings.envelope == "lpc":
        filters, residual = levinson(envelopes)
        features = lpc_cepstra(filters, _log(residual, gain, floor), orders.stop)[:, orders.start :]
    else:
        exponent, height = 1.0 if settings.use_power else 0.5, 1 if kaldi else 2
        features = _log(envelopes, height * gain**exponent, floor**exponent)
        if orders:
            features = features @ cosine_transform(features.shape[1], orders)
    if orders and settings.cepstral_lifter:
        features *= lifter_gains(settings.cepstral_lifter, orders)

    if settings.use_energy:
        log_energy = _log(energy, gain, max(floor, settings.energy_floor))
        if kaldi and 0 in orders:
            features[:, 0] = log_energy
        else:
            features = np.column_stack([log_energy, features])
    return shape_trajectories(np.ascontiguousarray(features, dtype=np.float32), settings)


def _envelopes(
    samples: Floats, starts: Ints, rate: int, settings: CepstraSettings
) -> tuple[Floats, Floats, float]:
    """Each frame's band sums (autocorrelation, for LPC) and energy, and the signal's largest bin power."""
    fft_length = settings.fft_length_at(rate)
    if lpc := settings.envelope == "lpc":
        while fft_length < settings.length_at(rate) + settings.lpc_order:  # or the lags would wrap round
            fft_length *= 2
        envelopes: Floats = np.empty((len(starts), settings.lpc_order + 1))
        to_lags = lag_transform(fft_length, settings.lpc_order)
    else:
        bank = settings.filterbank_at(rate)
        envelopes = np.empty((len(starts), bank.size), np.float32)
    energy, peak_power = np.empty(len(starts), np.float32), 0.0
    for rows, power, raw_energy in power_spectra(samples, starts, rate, settings, fft_length):
        if settings.convention == "voicebox":  # which ignores the bins at 0 Hz and half the rate
            inner = power[:, 1 : (fft_length + 1) // 2]
            energy[rows], peak_power = np.einsum("tk->t", inner), max(peak_power, float(inner.max(initial=0)))
        else:
            energy[rows] = raw_energy if settings.raw_energy else power @ lag_transform(fft_length, 0)[:, 0]
        if lpc:
            envelopes[rows] = power @ to_lags
        else:
            bank.apply(power if settings.use_power else np.sqrt(power, out=power), envelopes[rows])
    return envelopes, energy, peak_power


def _log(values: Floats, gain: float, floor: float) -> Floats:
    """ln max(gain * values, floor), in place."""
    values *= gain
    return np.log(values.clip(max(floor, SMALLEST), np.inf, out=values), out=values)
