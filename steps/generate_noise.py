#!/usr/bin/env python3
"""Write a WAV file of generated noise.

Example: steps/generate_noise.py --noise stable --alpha 1.47 --seconds 60 stable.wav
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.features.augment.channels import TELEPHONE_RATE
from twosec.features.augment.degradation import NOISES, DegradationSettings
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputFile
from twosec.pipeline.degradation import choose_voices, write_noise
from twosec.settings import Settings, option


@dataclass(frozen=True)
class NoiseSettings(Settings):
    noise: str = option("white", "its kind", choices=[kind for kind in NOISES if kind != "recorded"])
    alpha: float = option(1.5, "index of stable noise", minimum=0.5, maximum=2)
    talkers: int = option(8, "voices in babble", minimum=1)
    seconds: float = option(60.0, "length", minimum=0.01, maximum=3600)
    sample_frequency: int = option(TELEPHONE_RATE, "Hz", minimum=TELEPHONE_RATE, maximum=96000)
    seed: int = option(0, "fixes the noise")


@tool
def main(
    wav_file: OutputFile,
    settings: NoiseSettings,
    *,
    voices: Annotated[Path | None, "a data directory to make babble of"] = None,
) -> str:
    kind = DegradationSettings(noise=(settings.noise,), alpha=(settings.alpha,), talkers=settings.talkers)
    talkers = choose_voices(read_data_dir(voices), settings.seed) if voices else {}
    write_noise(wav_file.path, kind, settings.seconds, settings.sample_frequency, settings.seed, talkers)
    return f"{settings.seconds:g} s of {settings.noise} noise in {wav_file.final}"
