"""Looking for one enrolled speaker: among the voices of a recording, or through many recordings."""

import math
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from twosec.api.candidates import score_enrolled
from twosec.api.clips import Audio, Clip, all_clips
from twosec.api.database import Database
from twosec.api.decisions import MIN_MATCH_THRESHOLD, match_threshold
from twosec.api.model import Model
from twosec.api.results import Candidate, Comparison, Finding, Recording, Search
from twosec.api.screened import Screened, screen, screen_voices
from twosec.api.voices import clip_tracks, find_turns, opened, unread
from twosec.errors import UserError
from twosec.io.data.utterance import Spans
from twosec.jobs.local import cores
from twosec.models.background import batches
from twosec.progress import progress

LONGEST_GAP, LONGEST_PASSAGE = 20.0, 120.0
SCORED_SECONDS = 20
"""Of a passage. More would cost time, and hardly move its ratio."""
PASSAGES_PER_BLOCK = 8

Scored = tuple[Recording, Candidate | None]


def verify_voices(database: Database, model: Model, name: str, clip: Clip, given: float | None) -> Comparison:
    scored = list(_score(database, model, name, screen_voices(clip, model.diariser)))
    threshold = _threshold(model, scored, given)
    best, *others = findings = _findings(scored, threshold, possible_from=threshold)
    if best.log10_lr is None or best.band is None:
        return Comparison([finding.recording for finding in findings], "cannot tell")
    comparison = Comparison.of([best.recording], best.log10_lr, best.band, threshold)
    return replace(comparison, voices=findings) if others else comparison


def search_audio(
    database: Database, model: Model, name: str, audio: Sequence[Audio], given: float | None
) -> Search:
    left_out: list[Recording] = []
    searched: list[float] = []
    passages = (
        passage
        for clip in progress(_reachable(audio, left_out), "recordings")
        for passage in _passages(clip, model, searched, left_out)
    )
    scored = list(_score(database, model, name, passages))
    threshold = _threshold(model, scored, given)
    findings = _findings(scored, threshold, possible_from=MIN_MATCH_THRESHOLD)
    return Search(name, findings, left_out, threshold, sum(searched))


def split_into_passages(turns: Spans) -> list[Spans]:
    """Each is scored alone, so a stray turn or a wrong merge of the diariser's takes no other's ratio."""
    passages: list[list[tuple[float, float]]] = []
    for first, last in turns:
        count = math.ceil((last - first) / LONGEST_PASSAGE)
        for piece in range(count):
            start, end = (round(first + (last - first) * edge / count, 3) for edge in (piece, piece + 1))
            if (
                not passages
                or start - passages[-1][-1][1] > LONGEST_GAP
                or end - passages[-1][0][0] > LONGEST_PASSAGE
            ):
                passages.append([])
            passages[-1].append((start, end))
    return [*map(tuple, passages)]


def _reachable(audio: Sequence[Audio], left_out: list[Recording]) -> list[Clip]:
    """A missing file or an empty folder is listed, unless there is nothing else to search."""
    clips: list[Clip] = []
    for given in audio:
        try:
            clips += all_clips([given])
        except UserError as error:
            left_out.append(unread(given if isinstance(given, Clip) else Clip(given), error))
    return clips or all_clips(audio)


def _passages(
    clip: Clip, model: Model, searched: list[float], left_out: list[Recording]
) -> Iterator[Screened]:
    """Those with speech. A clip that has none is left out, with the reason."""
    diariser, refused, has_speech = model.diariser, [], False
    try:
        with opened(clip) as file:
            for voice in find_turns(clip, clip_tracks(clip, file), diariser):
                parts = [
                    replace(voice, start=turns[0][0], end=turns[-1][1], turns=turns)
                    for turns in split_into_passages(voice.turns or ())
                ]
                for part in parts or [voice]:
                    passage = model.checked(screen(file, part, SCORED_SECONDS))
                    if passage.recording.problem:
                        refused.append(passage.recording)
                    else:
                        has_speech = True
                        yield passage
            searched.append(min(clip.end or math.inf, file.seconds) - clip.start)
    except (UserError, OSError) as error:
        left_out.append(unread(clip, error))
    else:
        left_out += [] if has_speech else refused[:1]


def _score(database: Database, model: Model, name: str, tests: Iterable[Screened]) -> Iterator[Scored]:
    with ThreadPoolExecutor(cores()) as threads:
        for block in batches(map(model.checked, tests), PASSAGES_PER_BLOCK):
            if len(block) > 1:
                model.prepare_features(block, threads)
            for test, candidates in zip(block, score_enrolled(database, model, block, name), strict=True):
                yield test.recording, next(iter(candidates), None)


def _threshold(model: Model, scored: Sequence[Scored], given: float | None) -> float:
    """Each further voice is another chance for a stranger to score well."""
    candidates = [candidate for _, candidate in scored if candidate]
    return match_threshold(given, max(len(candidates), 1), model.greatest_log10_lr(candidates))


def _findings(scored: Iterable[Scored], threshold: float, possible_from: float) -> list[Finding]:
    """Best first."""
    findings = []
    for recording, candidate in sorted(scored, key=lambda pair: -pair[1].log10_lr if pair[1] else math.inf):
        if candidate is None:
            findings.append(Finding(recording, "cannot tell"))
        elif candidate.log10_lr >= threshold:
            findings.append(Finding(recording, "match", candidate.log10_lr, candidate.band))
        elif candidate.log10_lr >= possible_from:
            findings.append(Finding(recording, "possible", candidate.log10_lr, candidate.band))
        else:
            findings.append(Finding(recording, "no match", candidate.log10_lr, candidate.band))
    return findings
