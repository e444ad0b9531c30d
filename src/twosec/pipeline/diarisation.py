"""Diarisation over a data directory: an utterance for each voice, and the turns as RTTM."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from twosec.errors import UnusableAudio, UserError, first_reasons
from twosec.io.audio import AudioFile
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance
from twosec.io.data.utterance_audio import check_recordings, open_utterances, side_of, skipping
from twosec.io.formats.label_writers import rttm_lines
from twosec.io.formats.turns import Voice, total_seconds
from twosec.io.output import OutputDir
from twosec.io.tables import write_skipped
from twosec.io.text import write_lines
from twosec.jobs.pool import Jobs
from twosec.pipeline.features import skipped_remark
from twosec.progress import progress
from twosec.system.diarisation import Diariser
from twosec.system.diarisation.sides import diarise_tracks, find_tracks
from twosec.system.recogniser import System
from twosec.system.screening import check_sample_rate

RTTM = "rttm"


def diarise_data(
    data: DataDir, system_file: Path | None, speakers: int | None, out: OutputDir, jobs: Jobs
) -> str:
    """Write the voices' data directory with its `rttm`, and return the summary line."""
    check_recordings(data.utterances)
    parts = jobs.map(
        diarise_part, jobs.split(data.utterances), "diarize", system_file=system_file, speakers=speakers
    )
    voices = [voice for part, _ in parts for voice in part]
    skipped = {key: reason for _, part in parts for key, reason in part.items()}
    if not voices:
        raise UserError(f"no recording can be used{first_reasons(skipped)}")
    DataDir(voices).write(out.path)
    by_recording: dict[str, list[Voice]] = defaultdict(list)
    for voice in voices:
        turns = tuple((voice.start + start, voice.start + end) for start, end in voice.spans or ())
        by_recording[voice.recording_id].append(Voice(voice.speaker, turns, voice.channel))
    write_lines(
        out.path / RTTM,
        (line for name in sorted(by_recording) for line in rttm_lines(by_recording[name], name)),
    )
    write_skipped(out.path, skipped)
    seconds = sum(total_seconds(voice.spans or ()) for voice in voices)
    made = f"{len(voices)} voices speak for {seconds:.0f} s in {len(by_recording)} recordings, in {out.final}"
    return made + skipped_remark(skipped, out)


def diarise_part(
    utterances: Sequence[Utterance], system_file: Path | None, speakers: int | None
) -> tuple[list[Utterance], dict[str, str]]:
    diariser = Diariser(System.load(system_file) if system_file else None)
    voices: list[Utterance] = []
    skipped: dict[str, str] = {}
    for utterance, recording in open_utterances(progress(utterances, "diarising"), skipped):
        with skipping(utterance, skipped):
            is_labelled = utterance.spans is not None
            voices += [utterance] if is_labelled else _voices(utterance, recording, diariser, speakers)
    return voices, skipped


def _voices(
    utterance: Utterance, recording: AudioFile, diariser: Diariser, speakers: int | None
) -> list[Utterance]:
    check_sample_rate(recording.rate)
    if (channel := side_of(utterance, recording)) is not None and channel >= recording.channels:
        raise UnusableAudio(f"it has {recording.channels} channels, fewer than the one asked for")
    tracks = find_tracks(recording, channel, utterance.start, utterance.end)
    voices: list[Utterance] = []
    for track, found in zip(tracks, diarise_tracks(diariser, tracks, speakers), strict=True):
        for turns in found:
            key = f"{utterance.id}-{len(voices) + 1}"
            spans = tuple((max(start - track.start, 0), end - track.start) for start, end in turns)
            side = track.channel if recording.channels > 1 else utterance.channel
            voices.append(
                replace(
                    utterance,
                    id=key,
                    speaker=key,
                    recording=utterance.recording_id,
                    end=track.end,
                    channel=side,
                    spans=spans,
                )
            )
    if not voices:
        raise UnusableAudio("it holds no speech")
    return voices
