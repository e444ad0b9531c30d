"""The largest recordings that are read."""

from twosec.errors import UnusableAudio

MAX_CHANNELS = 64
MAX_HOURS = 24
RATES = range(4000, 384001)


def check_limits(name: str, rate: int, channels: int, frames: int) -> None:
    if rate not in RATES:
        raise UnusableAudio(f"{name} is sampled at {rate} Hz; the limits are {RATES[0]} and {RATES[-1]}")
    if channels > MAX_CHANNELS or frames > 3600 * MAX_HOURS * rate:
        raise UnusableAudio(f"{name} is past the limit of {MAX_CHANNELS} channels and {MAX_HOURS} hours")
