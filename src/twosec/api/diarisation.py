"""Who speaks when, as an answer and as label files that a person can correct."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from twosec.api.blas import one_blas_thread
from twosec.api.clips import AnyPath, Audio, Clip, all_clips
from twosec.api.model import Model
from twosec.api.results import Diarisation, Voice
from twosec.api.voices import clip_tracks, opened, refusal, whole_of
from twosec.errors import UserError, suggestion
from twosec.io.formats import turns
from twosec.io.formats.label_writers import LABEL_SUFFIXES, label_text, speaker_label
from twosec.system.diarisation.sides import diarise_tracks


@one_blas_thread()
def diarize(
    *audio: Audio,
    speakers: int | None = None,
    out: AnyPath | None = None,
    format: str = "rttm",
    overwrite: bool = False,
    model: AnyPath | Model | None = None,
    jobs: int | None = None,
) -> list[Diarisation]:
    """One for each file; a folder means its files. The turns come from the audio, and never from labels.

    The folder `out` gets a label file for each. One that is there and differs may hold someone's
    corrections, so it is kept unless `overwrite`.
    """
    if (format := format.lower()) not in LABEL_SUFFIXES:
        known = ", ".join(LABEL_SUFFIXES)
        raise UserError(f"the formats are {known}, not {format}" + suggestion(format, LABEL_SUFFIXES))
    clips = [clip if speakers is None else replace(clip, speakers=speakers) for clip in all_clips(audio)]
    loaded, names = Model.load(model), _label_names(clips)
    if out is not None:
        Path(out).mkdir(parents=True, exist_ok=True)
    results = []
    diarised = loaded.map(partial(_diarise, model=loaded), clips, "recordings", jobs)
    for result, name in zip(diarised, names, strict=True):
        if out is not None and result.voices:
            result = _written(result, Path(out, f"{name}{LABEL_SUFFIXES[format]}"), format, overwrite)
        results.append(result)
    return results


def _diarise(clip: Clip, model: Model) -> Diarisation:
    diariser = model.diariser
    try:
        with opened(clip) as file:
            tracks = clip_tracks(clip, file)
            by_track = zip(tracks, diarise_tracks(diariser, tracks, clip.speakers), strict=True)
            found = [
                (whole_of(clip, track, tracks).channel, spans)
                for track, voices in by_track
                for spans in voices
            ]
    except (UserError, OSError) as error:
        return Diarisation(clip.name, [], problem=refusal(clip, error).problem)
    voices = [
        Voice(number, channel, round(turns.total_seconds(spans), 3), spans)
        for number, (channel, spans) in enumerate(found, 1)
    ]
    return Diarisation(clip.name, voices, file.seconds, problem=None if voices else "it holds no speech")


def _label_names(clips: Sequence[Clip]) -> list[Path]:
    """The files' stems. Where two are the same, all keep their subfolders, and if need be their suffixes."""
    paths = [Path(os.path.abspath(clip.name)) for clip in clips]  # noqa: PTH100  (resolve would follow links)
    if len({path.stem.casefold() for path in set(paths)}) == len(set(paths)):
        return [Path(path.stem) for path in paths]
    top = os.path.commonpath([path.parent for path in paths])
    counts = Counter(str(path.with_suffix("")).casefold() for path in set(paths))
    return [
        (path if counts[str(path.with_suffix("")).casefold()] > 1 else path.with_suffix("")).relative_to(top)
        for path in paths
    ]


def _written(result: Diarisation, path: Path, kind: str, overwrite: bool) -> Diarisation:
    voices = [
        turns.Voice(speaker_label(voice.number), voice.turns, voice.channel and voice.channel - 1)
        for voice in result.voices
    ]
    content = label_text(kind, voices, path.stem, result.seconds or 0).encode()
    if path.exists() and not overwrite and path.read_bytes() != content:
        return replace(result, problem=f"{path} holds other turns, and was kept; --overwrite replaces it")
    path.parent.mkdir(parents=True, exist_ok=True)
    # Half a file would pass for the turns of the whole recording.
    draft = path.with_name(f".{os.getpid()}.draft")
    draft.write_bytes(content)
    draft.replace(path)
    return replace(result, label_file=str(path))
