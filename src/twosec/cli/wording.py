"""The answers of `twosec` as lines for people to read."""

import shlex
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from twosec.api.model import Model
from twosec.api.results import Comparison, Enrolment, Identification, Linking, Recording, Speaker

if TYPE_CHECKING:
    from twosec.api.training import Training

# A few dozen calibration speakers can't vouch for stronger ratios than this, either way.
STRONGEST_LOG10_LR = 3
GOOD_ENROLMENT_SECONDS = 8
CLIPPED_SHARE = 0.005
WIDTH = 100


def printable(line: str, encoding: str) -> str:
    """A file's name may hold bytes that aren't text, or that would steer the terminal."""
    shown = "".join(
        ascii(character)[1:-1] if unicodedata.category(character) in ("Cc", "Cs") else character
        for character in line
    )
    return shown.encode(encoding, "backslashreplace").decode(encoding)


def identifications(results: Sequence[Identification], population: str) -> Iterator[str]:
    for result in results:
        if result.recording.problem:
            yield _cannot_tell(result.recording)
            continue
        yield f"{_label(result.recording)}: {result.speaker or 'unknown'}"
        yield f"  {_condition(result.recording)}; a match needs log10 LR {result.threshold:+.2f}"
        width = max(len(candidate.name) for candidate in result.ranking)
        for rank, candidate in enumerate(result.ranking, 1):
            ratio = f"log10 LR {candidate.log10_lr:+6.2f}"
            yield f"  {rank:3}  {candidate.name:{width}}  {ratio}  {candidate.band}"
    if any(result.ranking for result in results):
        yield from _footer(population)


def comparison(result: Comparison, who: str, population: str) -> Iterator[str]:
    if result.log10_lr is None:
        yield from (_cannot_tell(recording) for recording in result.recordings if recording.problem)
        return
    needed = f"a match needs {result.threshold:+.2f}"
    yield f"{result.decision}: log10 LR {result.log10_lr:+.2f}, {result.band}; {needed}"
    strength = abs(result.log10_lr)
    times = (
        f"over {10**STRONGEST_LOG10_LR:,}" if strength > STRONGEST_LOG10_LR else f"about {10**strength:.3g}"
    )
    other = "two speakers" if len(result.recordings) > 1 else "someone else"
    likelier, less_likely = (who, other) if result.log10_lr >= 0 else (other, who)
    yield f"  The speech is {times} times as likely from {likelier} as from {less_likely}."
    yield from (f"  {_label(recording)}: {_condition(recording)}" for recording in result.recordings)
    yield from _footer(population)


def linking(result: Linking) -> Iterator[str]:
    for number, group in enumerate(result.groups, 1):
        yield f"speaker {number}: {_count(len(group), 'recording')}"
        yield from (f"  {_label(recording)}" for recording in group)
    yield from map(_cannot_tell, result.left_out)
    if result.groups:
        yield f"Groups join above a mean log10 LR of {result.threshold:+.2f}."
        yield from _footer(result.population)


def enrolments(results: Sequence[Enrolment]) -> Iterator[str]:
    for result in results:
        if not result.speaker:
            yield f"{result.name}: nothing was enrolled"
        elif result.speaker.speech_seconds < GOOD_ENROLMENT_SECONDS:
            yield f"{result.name}: {_holdings(result.speaker)}; more speech would help"
        else:
            yield f"{result.name}: {_holdings(result.speaker)}"
        yield from (
            f"  left out {_label(recording)}: {recording.problem}"
            for recording in result.recordings
            if recording.problem
        )


def listing(speakers: Sequence[Speaker], model: Model, is_shipped: bool) -> Iterator[str]:
    width = max((len(speaker.name) for speaker in speakers), default=0)
    yield from (f"{speaker.name:{width}}  {_holdings(speaker)}" for speaker in speakers)
    origin = "the one that twosec ships" if is_shipped else "not the one that this twosec ships"
    yield from _paragraph(
        f"{_count(len(speakers), 'speaker')}. Model {model.checksum[:12]}, {origin}, "
        f"is calibrated for {model.population}."
    )


def training(result: "Training") -> Iterator[str]:
    yield from (f"left out {name}: {reason}" for name, reason in result.left_out.items())
    yield from (f"Trained the {band} system on {count} speakers." for band, count in result.speakers.items())
    yield f"Calibrated for {result.population}."
    yield f"Use it with --model {shlex.quote(result.model)}"


def _cannot_tell(recording: Recording) -> str:
    return f"{_label(recording)}: cannot tell: {recording.problem}"


def _label(recording: Recording) -> str:
    return recording.file + (f", channel {recording.channel}" if recording.channel else "")


def _condition(recording: Recording) -> str:
    quality, seconds = recording.quality, (recording.end or 0) - recording.start
    assert quality is not None
    used = f" in the {quality.seconds:.0f} s used of {seconds:.0f} s" if quality.seconds < seconds - 1 else ""
    clipped = f", {quality.clipped:.1%} clipped" if quality.clipped > CLIPPED_SHARE else ""
    return (
        f"{quality.speech_seconds:.1f} s of speech{used}, SNR {quality.snr_db:.0f} dB, "
        f"up to {quality.bandwidth_hz / 1000:.1f} kHz{clipped}"
    )


def _holdings(speaker: Speaker) -> str:
    recordings = _count(speaker.recordings, "recording")
    return f"{speaker.speech_seconds:.1f} s of speech in {recordings}, {' and '.join(speaker.bands)}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _footer(population: str) -> Iterator[str]:
    return _paragraph(
        f"Likelihood ratios (LR) are calibrated for {population}. A microphone or room that two speakers "
        f"share raises them, and a log10 LR beyond {STRONGEST_LOG10_LR}, either way, only ranks."
    )


def _paragraph(text: str) -> Iterator[str]:
    yield ""
    yield from textwrap.wrap(text, WIDTH, break_long_words=False, break_on_hyphens=False)
