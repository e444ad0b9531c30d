"""Cepstra that steady noise moves little: it is subtracted, and what lies under a common floor is masked."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.features.spectral.filterbank import cosine_transform
from twosec.features.spectral.trajectories import TrajectorySettings, shape_trajectories
from twosec.settings import option

QUIET_SHARE = 0.25
LEAST_GAIN = 0.05


@dataclass(frozen=True)
class DenoisedSettings(CepstraSettings):
    use_energy: bool = option(False, "c0 stands for it", choices=(False,))
    cepstral_lifter: float = option(0.0, "there is none", choices=(0.0,))
    subtraction: float = option(1.3, "multiple of the noise estimate to subtract; 0 for none", minimum=0)
    floor_db: float = option(-20.0, "masking floor, relative to the mean band power", minimum=-100, maximum=0)

    def check(self) -> None:
        super().check()
        if self.envelope == "lpc" or not self.num_ceps:
            raise UserError("denoised cepstra need --envelope=mel or linear, and --num-ceps above 0")

    @cached_property
    def log_bands(self) -> CepstraSettings:
        """The same analysis, stopped at the log filterbank."""
        analysis = {name: getattr(self, name) for name in vars(CepstraSettings())}
        return replace(CepstraSettings(**analysis), num_ceps=0, first_cep=0, **vars(TrajectorySettings()))


def compute_denoised_cepstra(samples: Floats, rate: int, settings: DenoisedSettings) -> Floats:
    """float32 [frames, dim]. c0 is relative to the recording's own level."""
    bands = subtract_noise(np.exp(compute_cepstra(samples, rate, settings.log_bands)), settings.subtraction)
    masked = np.log(bands / bands.mean() + 10 ** (settings.floor_db / 10))
    orders = range(settings.first_cep, settings.first_cep + settings.num_ceps)
    return shape_trajectories(masked @ cosine_transform(bands.shape[1], orders), settings)


def subtract_noise(bands: Floats, multiple: float) -> Floats:
    """Positive powers [frames, bands], less that multiple of the quietest frames' mean."""
    energy = bands.sum(axis=1)
    noise = bands[np.argsort(energy)[: max(int(QUIET_SHARE * len(bands)), 1)]].mean(axis=0)
    # A gain taken from three frames at once flickers less than one from a single frame.
    return np.asarray(bands * np.maximum(1 - multiple * noise / smooth_in_time(bands), LEAST_GAIN))


def smooth_in_time(frames: Floats) -> Floats:
    """[frames, dim], each averaged with its two neighbours by weights 1, 2, 1."""
    padded = np.concatenate([frames[:1], frames, frames[-1:]])
    return 0.5 * frames + 0.25 * (padded[:-2] + padded[2:])
