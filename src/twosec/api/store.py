"""Enrolled speakers, and the questions that can be put to them."""

import dataclasses
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path

from twosec.api import rows
from twosec.api.candidates import score_enrolled
from twosec.api.clips import AnyPath, Audio, Clip, all_clips, clips_by_speaker, single_clip
from twosec.api.database import Database
from twosec.api.decisions import check_threshold, identification
from twosec.api.model import Model
from twosec.api.passages import Passages
from twosec.api.results import Comparison, Enrolment, Identification, Recording, Search, Speaker
from twosec.api.screened import Screened, screen_single_speaker, screen_voices
from twosec.api.search import search_passages, verify_voices
from twosec.api.upgrade import current_model, replace_model
from twosec.api.vetting import vet
from twosec.errors import UserError, suggestion
from twosec.models.background import batches
from twosec.progress import progress

MAX_SECONDS_PER_SPEAKER = 300
MAX_NAME_LENGTH = 200
TESTS_PER_BLOCK = 16


class Store:
    """A file of enrolled speakers. The first enrolment makes it, with `model` or else the default one."""

    def __init__(self, path: AnyPath, model: AnyPath | Model | None = None) -> None:
        self._database = Database(Path(path))
        self._wanted = None if model is None else Model.load(model)
        if self._wanted and self._database.exists():
            self._require_model(self._wanted)

    @property
    def model(self) -> Model:
        """The store's own copy of the model that made it."""
        return current_model(self._database)

    def exists(self) -> bool:
        return self._database.exists()

    def speakers(self) -> list[Speaker]:
        with self._database.transaction(model=self.model) as connection:
            return rows.read_speakers(connection)

    def enroll(self, name: str, *audio: Audio, replace: bool = False, force: bool = False) -> Enrolment:
        """Add these recordings to the speaker's, or put them in their place. A folder means its files.

        Without `force`, another person's voice is left out, and so is one that has another name here.
        """
        name, clips = _checked_name(name), all_clips(audio)
        return self._enroll(name, progress(clips, "recordings"), replace, force)

    def enroll_folder(
        self, folder: AnyPath | Clip, *, replace: bool = False, force: bool = False
    ) -> list[Enrolment]:
        """One subfolder a speaker. Run again after an interruption, it adds only what is missing."""
        speakers = [(_checked_name(name), clips) for name, clips in clips_by_speaker(folder).items()]
        return [self._enroll(name, clips, replace, force) for name, clips in progress(speakers, "speakers")]

    def identify(
        self, *audio: Audio, threshold: float | None = None, top: int | None = 5
    ) -> list[Identification]:
        """One answer for each voice of each file. `top=None` ranks everyone."""
        if top is not None and top < 1:
            raise UserError(f"top is the length of the ranking, 1 or more, not {top}")
        check_threshold(threshold)
        model = self.model
        clips = progress(all_clips(audio), "recordings")
        voices = (voice for clip in clips for voice in screen_voices(clip, model.diariser))
        return [
            identification(test.recording, candidates, threshold, top, model.greatest_log10_lr(candidates))
            for block in batches(map(model.checked, voices), TESTS_PER_BLOCK)
            for test, candidates in zip(block, score_enrolled(self._database, model, block), strict=True)
        ]

    def verify(self, name: str, audio: Audio, *, threshold: float | None = None) -> Comparison:
        """Whether this speaker is one of the audio's voices, and which."""
        check_threshold(threshold)
        clip = single_clip(audio)
        return verify_voices(self._database, self.model, self._enrolled_name(name), clip, threshold)

    def search(self, name: str, *audio: Audio, threshold: float | None = None) -> Search:
        """Where this speaker may speak, in all of every recording. A folder means its files."""
        check_threshold(threshold)
        model, name = self.model, self._enrolled_name(name)
        passages = Passages(audio, model)
        findings, least = search_passages(self._database, model, name, passages, threshold)
        return Search(name, findings, passages.left_out, least, passages.seconds)

    def remove(self, *names: str) -> None:
        """Their voiceprints, speech and names are overwritten in the file."""
        with self._database.transaction(writing=True) as connection:
            for name in self._enrolled(names, rows.bands_by_speaker(connection)):
                rows.delete_speaker(connection, name)
        self._database.scrub()

    def migrate(self, path: AnyPath | None = None, model: AnyPath | Model | None = None) -> list[Enrolment]:
        """Enrol everyone's speech anew with `model`, or else the default: here, or in the store at `path`."""
        if path is None:
            replace_model(self._database, Model.load(model))
            self._wanted = None
            return [Enrolment(speaker.name, speaker, []) for speaker in self.speakers()]
        with self._database.transaction() as connection:
            names = list(rows.bands_by_speaker(connection))
        target, enrolments = Store(path, Model.load(model)), []
        if target._database.exists():
            self._require_copy(target)
        for name in progress(names, "speakers"):
            enrolments.append(target._add(name, self._speech(name).items(), replace=False, force=True))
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

    def _enroll(self, name: str, clips: Iterable[Clip], replace: bool, force: bool) -> Enrolment:
        diariser = self._enrolling_model().diariser
        recordings = (screen_single_speaker(clip, diariser) for clip in clips)
        return self._add(name, ((rows.digest(screened), screened) for screened in recordings), replace, force)

    def _add(
        self, name: str, offered: Iterable[tuple[str, Screened]], replace: bool, force: bool
    ) -> Enrolment:
        exists = self._database.exists()
        model = self._enrolling_model()
        speech = self._speech(name) if exists and not replace else {}
        admitted, offers = _admit(((key, model.checked(screened)) for key, screened in offered), speech)
        # The slow part holds no lock. If another writer has changed this speaker meanwhile, it is redone.
        while True:
            problems = {} if force else self._vet(model, name, admitted, is_addition=bool(speech))
            new = {key: screened for key, screened in admitted.items() if key not in problems}
            recordings = [
                dataclasses.replace(recording, problem=problems.get(key, recording.problem))
                for key, recording in offers
            ]
            if all(recording.problem for recording in recordings):
                return Enrolment(name, None, recordings)
            if not exists:
                self._database.create(model)
                self._require_model(model)
            voiceprint = model.enroll(list((speech | new).values())) if new else {}
            with self._database.transaction(writing=True, model=model) as connection:
                if replace or rows.read_digests(connection, name) == speech.keys():
                    if new:
                        rows.write_speaker(connection, name, speech | new, voiceprint)
                    return Enrolment(name, next(iter(rows.read_speakers(connection, name)), None), recordings)
            speech = self._speech(name)

    def _enrolling_model(self) -> Model:
        return self._wanted or (self.model if self._database.exists() else self._default_model)

    @cached_property
    def _default_model(self) -> Model:
        return Model.load()

    def _vet(self, model: Model, name: str, new: Mapping[str, Screened], is_addition: bool) -> dict[str, str]:
        has_speakers = self._database.exists() and self.speakers()
        score = partial(score_enrolled, self._database, model) if has_speakers else None
        return vet(model, name, new, is_addition, score) if new else {}

    def _speech(self, name: str) -> dict[str, Screened]:
        with self._database.transaction() as connection:
            return rows.read_speech(connection, name)

    def _enrolled_name(self, name: str) -> str:
        with self._database.transaction() as connection:
            if not (known := rows.bands_by_speaker(connection)):
                raise UserError(f"nobody is enrolled in {self._database.path}")
        return self._enrolled([name], known)[0]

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
                "leave the model out to use the store's own, or give the store this one with `twosec migrate`"
            )


def _admit(
    offered: Iterable[tuple[str, Screened]], stored: Mapping[str, Screened]
) -> tuple[dict[str, Screened], list[tuple[str, Recording]]]:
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
        recordings.append((key, screened.recording))
    return new, recordings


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
