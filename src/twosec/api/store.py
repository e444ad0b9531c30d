"""Enrolled speakers, and the questions that can be put to them."""

import itertools
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from sqlite3 import Connection

import numpy as np

from twosec.api import rows
from twosec.api.clips import AnyPath, Audio, Clip, all_clips, clips_by_speaker, single_clip
from twosec.api.database import Database
from twosec.api.decisions import check_threshold, identification, match_threshold
from twosec.api.model import Model
from twosec.api.results import Band, Candidate, Comparison, Enrolment, Identification, Recording, Speaker
from twosec.api.screened import Screened, screen_channels, screen_single_speaker
from twosec.arrays import Floats
from twosec.errors import UserError, suggestion
from twosec.models.background import batches
from twosec.progress import progress

MAX_SECONDS_PER_SPEAKER = 300
MAX_NAME_LENGTH = 200
TESTS_PER_BLOCK = 16


class Store:
    """A file of enrolled speakers. The first enrolment makes it, with `model` or else the shipped one."""

    def __init__(self, path: AnyPath, model: AnyPath | Model | None = None) -> None:
        self._database = Database(Path(path))
        self._wanted = None if model is None else Model.load(model)
        if self._wanted and self._database.exists():
            self._require_model(self._wanted)

    @cached_property
    def model(self) -> Model:
        """The store's own copy of the model that made it."""
        return self._database.model()

    def speakers(self) -> list[Speaker]:
        with self._database.transaction() as connection:
            return rows.read_speakers(connection)

    def enroll(self, name: str, *audio: Audio, replace: bool = False) -> Enrolment:
        """Add these recordings to the speaker's, or put them in their place. A folder means its files."""
        name, clips = _checked_name(name), all_clips(audio)
        return self._enroll(name, map(screen_single_speaker, progress(clips, "recordings")), replace)

    def enroll_folder(self, folder: AnyPath | Clip, *, replace: bool = False) -> list[Enrolment]:
        """One subfolder a speaker. Run again after an interruption, it adds only what is missing."""
        speakers = [(_checked_name(name), clips) for name, clips in clips_by_speaker(folder).items()]
        return [
            self._enroll(name, map(screen_single_speaker, clips), replace)
            for name, clips in progress(speakers, "speakers")
        ]

    def identify(
        self, *audio: Audio, threshold: float | None = None, top: int | None = 5
    ) -> list[Identification]:
        """One answer for each file, or for each of its channels if they differ. `top=None` ranks everyone."""
        if top is not None and top < 1:
            raise UserError(f"top is the length of the ranking, 1 or more, not {top}")
        check_threshold(threshold)
        sides = (side for clip in progress(all_clips(audio), "recordings") for side in screen_channels(clip))
        return [
            identification(test.recording, candidates, threshold, top)
            for block in batches(map(self.model.checked, sides), TESTS_PER_BLOCK)
            for test, candidates in zip(block, self._candidates(block), strict=True)
        ]

    def verify(self, name: str, audio: Audio, *, threshold: float | None = None) -> Comparison:
        check_threshold(threshold)
        test = self.model.checked(screen_single_speaker(single_clip(audio)))
        candidates = {candidate.name: candidate for candidate in self._candidates([test])[0]}
        if test.recording.problem:
            self._enrolled([name], [speaker.name for speaker in self.speakers()])
            return Comparison([test.recording], "cannot tell")
        claimed = candidates.pop(*self._enrolled([name], candidates))
        least = match_threshold(threshold, nontargets=list(candidates.values()))
        return Comparison.of([test.recording], claimed.log10_lr, claimed.band, least)

    def remove(self, *names: str) -> None:
        """Their voiceprints, speech and names are overwritten in the file."""
        with self._database.transaction(writing=True) as connection:
            for name in self._enrolled(names, rows.bands_by_speaker(connection)):
                rows.delete_speaker(connection, name)
        self._database.scrub()

    def migrate(self, path: AnyPath, model: AnyPath | Model | None = None) -> list[Enrolment]:
        """Enrol everyone's speech in another store, with `model` or else the one that twosec now ships."""
        speakers, target, enrolments = self.speakers(), Store(path, Model.load(model)), []
        if target._database.exists():
            self._require_copy(target)
        for speaker in progress(speakers, "speakers"):
            with self._database.transaction() as connection:
                speech = rows.read_speech(connection, speaker.name)
            enrolments.append(target._add(speaker.name, speech.items(), replace=False))
        return enrolments

    def _require_copy(self, target: "Store") -> None:
        """A migration that was cut short may go on. In any other store, namesakes would be blended."""
        with self._database.transaction() as ours, target._database.transaction() as theirs:
            is_part = all(
                rows.read_digests(theirs, name) <= rows.read_digests(ours, name)
                for name in rows.bands_by_speaker(theirs)
            )
        if not is_part or target._database.path.samefile(self._database.path):
            raise UserError(f"{target._database.path} is a store already; name a new one")

    def _enroll(self, name: str, recordings: Iterable[Screened], replace: bool) -> Enrolment:
        return self._add(name, ((rows.digest(screened), screened) for screened in recordings), replace)

    def _add(self, name: str, offered: Iterable[tuple[str, Screened]], replace: bool) -> Enrolment:
        exists = self._database.exists()
        model = self._wanted or (self.model if exists else Model.load())
        speech = self._speech(name) if exists and not replace else {}
        new, recordings = _admit(((key, model.checked(screened)) for key, screened in offered), speech)
        if all(recording.problem for recording in recordings):
            return Enrolment(name, None, recordings)
        if not exists:
            self._database.create(model)
            self._require_model(model)
        # The slow part holds no lock. If another writer has changed this speaker meanwhile, it is redone.
        while True:
            voiceprint = model.enroll(list((speech | new).values())) if new else {}
            with self._database.transaction(writing=True) as connection:
                if replace or rows.read_digests(connection, name) == speech.keys():
                    if new:
                        rows.write_speaker(connection, name, speech | new, voiceprint)
                    return Enrolment(name, next(iter(rows.read_speakers(connection, name)), None), recordings)
            speech = self._speech(name)

    def _speech(self, name: str) -> dict[str, Screened]:
        with self._database.transaction() as connection:
            return rows.read_speech(connection, name)

    def _candidates(self, tests: Sequence[Screened]) -> list[list[Candidate]]:
        """Each test meets each speaker in the widest band that both have."""
        candidates: list[list[Candidate]] = [[] for _ in tests]
        bands_by_test = [
            () if test.recording.problem else tuple(self.model.bands_for(test)) for test in tests
        ]
        with self._database.transaction() as connection:
            if not (enrolled := rows.bands_by_speaker(connection)):
                raise UserError(f"nobody is enrolled in {self._database.path}")
            for bands in set(bands_by_test):
                places = [place for place, test_bands in enumerate(bands_by_test) if test_bands == bands]
                for band, names in _by_band(bands, enrolled):
                    scored = self._score(connection, band, names, [tests[place] for place in places])
                    for place, column in zip(places, scored.T.tolist(), strict=True):
                        candidates[place] += map(Candidate, names, column, itertools.repeat(band))
        return candidates

    def _score(
        self, connection: Connection, band: Band, names: Sequence[str], tests: Sequence[Screened]
    ) -> Floats:
        """log10 ratios [names, tests]."""
        features = [self.model.features(band, test) for test in tests]
        blocks = rows.read_vectors(connection, band, names, self.model.system(band).model_size)
        return np.vstack([self.model.log10_lrs(band, vectors, features) for vectors in blocks])

    def _enrolled(self, names: Iterable[str], known: Collection[str]) -> list[str]:
        wanted = [*map(_normalised, names)]
        for name in wanted:
            if name not in known:
                raise UserError(f"{name} is not enrolled in {self._database.path}" + suggestion(name, known))
        return wanted

    def _require_model(self, model: Model) -> None:
        if model.checksum != self.model.checksum:
            raise UserError(
                f"{self._database.path} was made with another model than {model.name}; "
                "leave the model out to use the store's own, or make a new store with `twosec migrate`"
            )


def _admit(
    offered: Iterable[tuple[str, Screened]], stored: Mapping[str, Screened]
) -> tuple[dict[str, Screened], list[Recording]]:
    """The speech that is usable and new, by digest, and what became of each recording."""
    new: dict[str, Screened] = {}
    recordings = []
    for key, screened in offered:
        if not screened.recording.problem and key not in stored and key not in new:
            if sum(kept.seconds for kept in (*stored.values(), *new.values())) < MAX_SECONDS_PER_SPEAKER:
                new[key] = screened
            else:
                problem = f"the speaker has {MAX_SECONDS_PER_SPEAKER} s already, which is plenty"
                screened = Screened.refused(screened.recording, problem)
        recordings.append(screened.recording)
    return new, recordings


def _by_band(
    test_bands: Sequence[Band], enrolled: Mapping[str, list[Band]]
) -> Iterator[tuple[Band, list[str]]]:
    left = dict(enrolled)
    for band in test_bands:
        if members := [name for name, bands in left.items() if band in bands]:
            yield band, members
        left = {name: bands for name, bands in left.items() if band not in bands}


def _normalised(name: str) -> str:
    """An accent is one character as it is typed, and two in a folder name from macOS."""
    if not isinstance(name, str):
        raise UserError(f"a name is text, not {name!r}")
    return unicodedata.normalize("NFC", name).strip()


def _checked_name(name: str) -> str:
    name = _normalised(name)
    if not 0 < len(name) <= MAX_NAME_LENGTH or any(
        unicodedata.category(character) in ("Cc", "Cs") for character in name
    ):
        raise UserError(f"a name is 1 to {MAX_NAME_LENGTH} printable characters, not {name!r}")
    if name.lower() in ("unknown", "cannot tell"):
        raise UserError(f"{name!r} is what twosec answers when it names nobody; choose another name")
    return name
