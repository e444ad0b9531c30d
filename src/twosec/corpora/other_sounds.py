"""Random sounds that are not speech: signals, music, song, animals and machines. None has a set level."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from twosec.arrays import Floats
from twosec.features.augment.noise import coloured_noise, machine_noise, white_noise

Maker = Callable[[int, int, Generator], Floats]
"""From a length and a rate."""

_TABLE = 1024


def siren(length: int, rate: int, rng: Generator) -> Floats:
    """A wail, yelp, sweep or two-tone horn."""
    cycle = (np.arange(length) / rate * _between(0.15, 12, rng) + rng.random()) % 1
    shapes = [
        np.sin(np.pi * cycle) ** 2,
        np.abs(2 * cycle - 1),
        cycle,
        1 - cycle,
        cycle > 0.5,
        np.sqrt(cycle),
    ]
    hertz = _between(90, 1500, rng) * _between(1.1, 4, rng) ** shapes[rng.integers(len(shapes))]
    sound = _oscillator(hertz, rate, rng)
    if rng.random() < 0.2:
        sound += _oscillator(hertz * rng.uniform(1.02, 1.5), rate, rng)
    swell = np.sin(2 * np.pi * (_between(0.2, 6, rng) * np.arange(length) / rate + rng.random()))
    sound *= 10 ** (rng.choice([0, 0, 0.3, 0.8]) * swell)
    return _resonated(sound * (_gate(length, rate, rng) if rng.random() < 0.3 else 1), rate, rng)


def beeps(length: int, rate: int, rng: Generator) -> Floats:
    """An alarm, buzzer, bell or ringing tone."""
    warble = np.arange(length) / rate * rng.uniform(8, 30) % 1 > 0.5
    steps = 1 + rng.choice([0, 0, 0.25]) * warble
    sound = sum(_oscillator(_between(100, 3000, rng) * steps, rate, rng) for _ in range(rng.integers(1, 3)))
    return np.asarray(sound * _gate(length, rate, rng))


def melody(length: int, rate: int, rng: Generator) -> Floats:
    """Notes or chords, struck or held."""
    beat, root, decay = _between(0.07, 0.6, rng), _between(80, 900, rng), rng.choice([0, 2, 6, 15, 30])
    starts = np.r_[0, np.cumsum(beat * rng.choice([1, 1, 1, 2, 3], int(length / rate / beat) + 1))]
    seconds = np.arange(length) / rate
    note = np.searchsorted(starts, seconds, "right") - 1
    age = seconds - starts[note]
    vibrato = 1 + rng.choice([0, 0, 0.004, 0.015]) * np.sin(2 * np.pi * rng.uniform(4, 7) * seconds)
    sound = sum(
        _oscillator(root * 2 ** (rng.integers(0, 15, len(starts)) / 12)[note] * vibrato, rate, rng)
        for _ in range(rng.choice([1, 1, 2, 3]))
    )
    sounding = age < rng.uniform(0.5, 1.5) * np.diff(starts)[note]
    envelope = np.exp(-decay * age) * np.minimum(age / _between(0.002, 0.08, rng), 1) * sounding
    return _resonated(sound * envelope * rng.uniform(0.4, 1, len(starts))[note], rate, rng)


def drums(length: int, rate: int, rng: Generator) -> Floats:
    step, sound = round(rate * _between(0.08, 0.35, rng)), np.zeros(length + rate)
    seconds = np.arange(rate // 2) / rate
    for _ in range(rng.integers(1, 5)):
        hertz = _between(45, 300, rng) * (1 + rng.uniform(0, 2.5) * np.exp(-seconds * _between(2, 60, rng)))
        skin, pattern = _oscillator(hertz, rate, rng) * rng.choice([0, 1, 1]), rng.random(8) < 0.4
        rattle = _resonated(white_noise(rate, rng), rate, rng) * (
            rng.choice([0, 0.3, 2]) if skin.any() else 1
        )
        envelope, pattern[rng.integers(8)] = np.exp(-seconds * _between(4, 70, rng)), True
        looseness = rng.choice([1, rate // 50])
        for beat in np.flatnonzero(np.resize(pattern, length // step + 1)):
            offset = rng.integers(looseness)
            hit = (skin + rattle[offset : offset + len(seconds)]) * envelope * rng.uniform(0.6, 1)
            sound[beat * step + offset :][: len(hit)] += hit
    return sound[:length]


def band(length: int, rate: int, rng: Generator) -> Floats:
    players = rng.choice(np.array([melody, melody, drums, song]), rng.integers(2, 4), replace=False)
    return np.asarray(sum(_unit(play(length, rate, rng)) * rng.uniform(0.3, 1) for play in players))


def song(length: int, rate: int, rng: Generator) -> Floats:
    """Long sung vowels, with breaths between."""
    root, vibrato, breath = _between(90, 600, rng), rng.choice([0, 0.01, 0.04]), _between(0.003, 0.15, rng)

    def note() -> Floats:
        seconds = np.arange(round(rate * _between(0.6, 3, rng))) / rate
        bend = vibrato * np.sin(2 * np.pi * rng.uniform(4.5, 7) * seconds)
        bend += rng.normal(0, 0.08) * np.exp(-seconds * 15) + _wander(len(seconds), rate / 15, rng) * 0.006
        voice = _oscillator(root * 2 ** (rng.integers(8) / 12 + bend), rate, rng, harmonics=40)
        swell = np.minimum(np.minimum(seconds, seconds[::-1]) / _between(0.03, 0.4, rng), 1)
        swell *= 10 ** (0.1 * _wander(len(seconds), rate / 4, rng))
        return _resonated(voice + breath * white_noise(len(voice), rng), rate, rng, 3) * swell

    return _series(note, (0.05, 1.0), length, rate, rng)


def animal(length: int, rate: int, rng: Generator) -> Floats:
    """One chirp, bark or cry again and again, never quite alike."""
    is_bird = rng.random() < 0.4
    root = _between(1000, 3500, rng) if is_bird else _between(180, 900, rng)
    duration, roughness = _between(0.04, 0.35, rng), 0 if is_bird else _between(0.05, 1.5, rng)
    arch, slope, seed = rng.normal(0.3, 0.3), rng.normal(0, 0.5), rng.integers(2**32)
    skew = _between(0.25, 1, rng)

    def call() -> Floats:
        place = np.linspace(0, 1, round(rate * duration * rng.uniform(0.7, 1.4)))
        bend = (
            arch * np.sin(np.pi * place) + (slope + rng.normal(0, 0.2)) * (place - 0.5) + rng.normal(0, 0.1)
        )
        throat = np.random.default_rng(seed)
        voice = _oscillator(root * 2**bend, rate, throat, harmonics=2 if is_bird else 20)
        voice = _resonated(voice + roughness * white_noise(len(voice), rng), rate, throat, 2)
        return np.asarray(voice * np.sin(np.pi * place**skew) * rng.uniform(0.4, 1))

    return _series(call, (0.02, _between(0.1, 0.9, rng)), length, rate, rng)


def engine(length: int, rate: int, rng: Generator) -> Floats:
    revs = _between(15, 200, rng) * 2 ** (
        rng.uniform(0, 0.5) * _wander(length, rate * rng.uniform(0.4, 3), rng)
    )
    firing = _oscillator(revs, rate, rng, harmonics=100)
    roar = _between(0.05, 2, rng) * white_noise(length, rng) * (1 + rng.random() * firing)
    return _resonated((firing + roar) * (revs / revs.max()) ** rng.uniform(0, 3), rate, rng, 2)


def bursts(length: int, rate: int, rng: Generator) -> Floats:
    """Knocks, shots and gusts, singly or in volleys."""
    sound = _resonated(coloured_noise(length, rate, rng), rate, rng)
    age = np.arange(length) / rate % _between(0.04, 1, rng)
    envelope = np.exp(-age * rng.choice([0, 8, 25, 80])) * _gate(length, rate, rng)
    return np.asarray(sound * envelope)


MUSIC: tuple[Maker, ...] = (siren, siren, beeps, melody, melody, drums, drums, band, song, song)
NOISES: tuple[Maker, ...] = (coloured_noise, machine_noise, engine, bursts, animal, animal)


def _between(low: float, high: float, rng: Generator) -> float:
    """Log-uniform."""
    return float(low * (high / low) ** rng.random())


def _unit(sound: Floats) -> Floats:
    return np.asarray(sound / (sound.std() + 1e-9))


def _wander(length: int, step: float, rng: Generator) -> Floats:
    """A line through a standard normal value every `step` samples."""
    turns = int(length / step) + 2
    return np.asarray(np.interp(np.arange(length) / step, np.arange(turns), rng.normal(size=turns)))


def _oscillator(hertz: Floats, rate: int, rng: Generator, harmonics: int = 0) -> Floats:
    """A random timbre at a pitch for each sample."""
    count = max(min(harmonics or rng.choice([1, 3, 8, 30]), int(rate / 2 / hertz.mean())), 1)
    sizes = np.arange(1, count + 1) ** -rng.uniform(0.3, 2) * rng.uniform(0.5, 1, count)
    if not harmonics and rng.random() < 0.3:
        sizes[1::2] = 0
    period = _unit(np.fft.irfft(np.r_[0, sizes * -1j], _TABLE))
    return period[(np.cumsum(hertz) * _TABLE / rate).astype(np.intp) % _TABLE]


def _resonated(sound: Floats, rate: int, rng: Generator, resonances: int = 0) -> Floats:
    """Through a horn, a body or a throat."""
    from scipy.signal import lfilter

    for order in range(resonances or rng.integers(3)):
        hertz = rng.uniform(300, 1000) * (1 + order * rng.uniform(0.8, 1.4))
        radius = np.exp(-np.pi * rng.uniform(60, 400) / rate)
        sound = lfilter([1, -0.6], [1, -2 * radius * np.cos(2 * np.pi * hertz / rate), radius**2], sound)
    return _unit(sound)


def _gate(length: int, rate: int, rng: Generator) -> Floats:
    """On and off in time, and at times in groups. It starts on."""
    cycles = np.arange(length) / rate * _between(0.5, 10, rng)
    return np.asarray((cycles % 1 < rng.uniform(0.3, 0.9)) & (cycles % rng.integers(2, 9) < 4), np.float32)


def _series(
    make: Callable[[], Floats], gaps: tuple[float, float], length: int, rate: int, rng: Generator
) -> Floats:
    parts: list[Floats] = []
    while sum(map(len, parts)) < length:
        parts += make(), np.zeros(round(rate * rng.uniform(*gaps)))
    return np.concatenate(parts)[:length]
