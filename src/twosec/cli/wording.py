"""The answers of `twosec` as lines for people to read."""

import shlex
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from twosec.api.decisions import MIN_MATCH_THRESHOLD
from twosec.api.model import Model
from twosec.api.results import (
    Comparison,
    Diarisation,
    Enrolment,
    Identification,
    Linking,
    Recording,
    Search,
    Speaker,
)
from twosec.api.voices import clock, turns_text, voice_name, when
from twosec.errors import counted
from twosec.io.formats.turns import total_seconds

if TYPE_CHECKING:
    from twosec.api.training import Training

# A few dozen calibration speakers can't vouch for stronger ratios than this, either way.
STRONGEST_LOG10_LR = 3
GOOD_ENROLMENT_SECONDS = 8
CLIPPED_SHARE = 0.005
WIDTH = 100
SHOWN_NON_MATCHES = 3
SETUP_HINT = (
    "`twosec setup` adds a pretrained network, which makes far fewer errors than the shipped model, "
    "above all in noise and on calls. It downloads under 700 MB."
)


def printable(line: str, encoding: str) -> str:
    """A file's name may hold bytes that aren't text, or that would steer the terminal."""
    shown = "".join(
        ascii(character)[1:-1] if unicodedata.category(character) in ("Cc", "Cs") else character
        for character in line
    )
    return shown.encode(encoding, "backslashreplace").decode(encoding)


def identifications(results: Sequence[Identification]) -> Iterator[str]:
    for result in results:
        if result.recording.problem:
            yield _cannot_tell(result.recording)
            continue
        yield f"{_label(result.recording)}: {result.speaker or 'unknown'}"
        yield from _times(result.recording)
        yield f"  {_condition(result.recording)}; a match needs log10 LR {result.threshold:+.2f}"
        width = max(len(candidate.name) for candidate in result.ranking)
        for rank, candidate in enumerate(result.ranking, 1):
            ratio = f"log10 LR {_shown(candidate.log10_lr, result.threshold):+6.2f}"
            yield f"  {rank:3}  {candidate.name:{width}}  {ratio}  {candidate.band}"


def comparison(result: Comparison, who: str) -> Iterator[str]:
    if result.log10_lr is None:
        yield from (_cannot_tell(recording) for recording in result.recordings if recording.problem)
        return
    needed = f"a match needs {result.threshold:+.2f}"
    shown = _shown(result.log10_lr, result.threshold)
    yield f"{result.decision}: log10 LR {shown:+.2f}, {result.band}; {needed}"
    strength = abs(result.log10_lr)
    times = (
        f"over {10**STRONGEST_LOG10_LR:,}" if strength > STRONGEST_LOG10_LR else f"about {10**strength:.3g}"
    )
    other = "two speakers" if len(result.recordings) > 1 else "someone else"
    likelier, less_likely = (who, other) if result.log10_lr >= 0 else (other, who)
    yield f"  The speech is {times} times as likely from {likelier} as from {less_likely}."
    for recording in result.recordings:
        yield f"  {_label(recording)}: {_condition(recording)}"
        yield from (f"  {line}" for line in _times(recording))
    for voice in result.voices[1:]:
        if voice.log10_lr is None:
            yield f"  {_cannot_tell(voice.recording)}"
        else:
            ratio = f"log10 LR {_shown(voice.log10_lr, result.threshold):+.2f}"
            yield f"  {_label(voice.recording)}: {voice.decision}, {ratio}; {when(voice.recording)}"


def search(result: Search) -> Iterator[str]:
    """Every match and possible one, and the best few of the rest."""
    decisions = [finding.decision for finding in result.findings]
    matches, possible = decisions.count("match"), decisions.count("possible")
    yield (
        f"{result.name}: {matches} matched, {possible} possible, of {counted(len(decisions), 'passage')} "
        f"in {clock(result.seconds)} of audio; a match needs log10 LR {result.threshold:+.2f}"
    )
    for found in result.findings[: matches + possible + SHOWN_NON_MATCHES]:
        recording = found.recording
        span = f"{clock(recording.start)}-{clock(recording.end or 0)}"
        assert found.log10_lr is not None
        shown = _shown(found.log10_lr, result.threshold, MIN_MATCH_THRESHOLD)
        yield f"  {shown:+6.2f}  {found.decision:8}  {_label(recording)}  {span}"
    yield from map(_cannot_tell, result.left_out)


def diarisations(results: Sequence[Diarisation]) -> Iterator[str]:
    for result in results:
        if not result.voices:
            yield f"{result.file}: cannot tell: {result.problem}"
            continue
        written = f", written to {result.label_file}" if result.label_file else ""
        yield f"{result.file}: {counted(len(result.voices), 'voice')}{written}"
        for voice in result.voices:
            channel = f", channel {voice.channel}" if voice.channel else ""
            yield f"  voice {voice.number}{channel}: {turns_text(voice.turns)}"
        if result.problem:
            yield f"  {result.problem}"


def linking(result: Linking) -> Iterator[str]:
    for number, group in enumerate(result.groups, 1):
        yield f"speaker {number}: {counted(len(group), 'recording')}"
        yield from (f"  {_label(item)}" + (f": {when(item)}" if item.turns else "") for item in group)
    yield from map(_cannot_tell, result.left_out)
    if result.groups:
        yield f"Groups join above a mean log10 LR of {result.threshold:+.2f}."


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


def listing(speakers: Sequence[Speaker], is_default: bool) -> Iterator[str]:
    width = max((len(speaker.name) for speaker in speakers), default=0)
    yield from (f"{speaker.name:{width}}  {_holdings(speaker)}" for speaker in speakers)
    remark = "" if is_default else " Their model is not the default; `twosec migrate` moves them to that."
    yield f"{counted(len(speakers), 'speaker')}.{remark}"


def training(result: "Training") -> Iterator[str]:
    yield from _trained(result)
    yield f"Use it with --model {shlex.quote(result.model)}"


def set_up(result: "Training") -> Iterator[str]:
    yield from _trained(result)
    yield f"{result.model} is now the default for new stores, compare and link."
    yield "`twosec migrate STORE` moves an existing store to it."


def footer(model: Model, has_ratios: bool) -> Iterator[str]:
    yield ""
    yield f"Model {model.checksum[:12]}, {model.title}."
    if not has_ratios:
        return
    calibration = f"Likelihood ratios (LR) are calibrated for {model.population}."
    yield from textwrap.wrap(calibration, WIDTH, break_long_words=False, break_on_hyphens=False)
    if model.caveat:
        yield model.caveat


def _trained(result: "Training") -> Iterator[str]:
    yield from (f"left out {name}: {reason}" for name, reason in result.left_out.items())
    yield from (f"Trained for {band} speech on {count} speakers." for band, count in result.speakers.items())
    yield f"Calibrated for {result.population}."


def _shown(log10_lr: float, *thresholds: float | None) -> float:
    """A ratio that falls short of a threshold must not round to it, at two decimals."""
    missed = [threshold for threshold in thresholds if threshold is not None and log10_lr < threshold]
    return min([log10_lr, *(round(threshold, 2) - 0.01 for threshold in missed)])


def _cannot_tell(recording: Recording) -> str:
    return f"{_label(recording)}: cannot tell: {recording.problem}"


def _label(recording: Recording) -> str:
    return ", ".join(filter(None, [recording.file, voice_name(recording)]))


def _times(recording: Recording) -> Iterator[str]:
    if recording.turns:
        yield f"  speaks for {when(recording)}" + (
            f", by {recording.label_file}" if recording.label_file else ""
        )


def _condition(recording: Recording) -> str:
    quality = recording.quality
    seconds = total_seconds(recording.turns or ((recording.start, recording.end or 0),))
    assert quality is not None
    used = f" in the {quality.seconds:.0f} s used of {seconds:.0f} s" if quality.seconds < seconds - 1 else ""
    clipped = f", {quality.clipped:.1%} clipped" if quality.clipped > CLIPPED_SHARE else ""
    return (
        f"{quality.speech_seconds:.1f} s of speech{used}, SNR {quality.snr_db:.0f} dB, "
        f"up to {quality.bandwidth_hz / 1000:.1f} kHz{clipped}"
    )


def _holdings(speaker: Speaker) -> str:
    recordings = counted(speaker.recordings, "recording")
    return f"{speaker.speech_seconds:.1f} s of speech in {recordings}, {' and '.join(speaker.bands)}"
