"""Enrolled speakers, and the questions that can be put to them."""

import itertools
import unicodedata
from collections.abc import Collection, Iterable
from functools import cached_property, partial
from pathlib import Path

from twosec.api import rows
from twosec.api.blas import one_blas_thread
from twosec.api.candidates import score_enrolled, score_own_speech
from twosec.api.clips import AnyPath, Audio, Clip, all_clips, clips_by_speaker, single_clip
from twosec.api.database import Database
from twosec.api.decisions import check_threshold, identification
from twosec.api.drafts import Draft, admit
from twosec.api.model import Model
from twosec.api.results import Comparison, Enrolment, Identification, Search, Speaker
from twosec.api.screened import Screened, screen_single_speaker, screen_voices
from twosec.api.search import search_clips, verify_voices
from twosec.api.upgrade import current_model, replace_model
from twosec.api.vetting import vet
from twosec.errors import UserError, suggestion
from twosec.models.background import batches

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

    @one_blas_thread()
    def enroll(
        self, name: str, *audio: Audio, replace: bool = False, force: bool = False, jobs: int | None = None
    ) -> Enrolment:
        """Add these recordings to the speaker's, or put them in their place. A folder means its files.

        Without `force`, another person's voice is left out, and so is one that has another name here.
        """
        name, clips = _checked_name(name), all_clips(audio)
        model = self._enrolling_model()
        offered = model.map(partial(_offer, model), clips, "recordings", jobs)
        return self._add(model, name, self._draft(model, name, offered, replace, force), replace, force)

    @one_blas_thread()
    def enroll_folder(
        self, folder: AnyPath | Clip, *, replace: bool = False, force: bool = False, jobs: int | None = None
    ) -> list[Enrolment]:
        """One subfolder a speaker. Run again after an interruption, it adds only what is missing."""
        speakers = [(_checked_name(name), clips) for name, clips in clips_by_speaker(folder).items()]
        model = self._enrolling_model()

        def draft(speaker: tuple[str, list[Clip]]) -> Draft:
            name, clips = speaker
            offered = (_offer(model, clip) for clip in clips)
            return self._draft(model, name, offered, replace, force).without_frames(model)

        # Each is vetted against all before it, so they enter the store in order.
        drafts = zip(speakers, model.map(draft, speakers, "speakers", jobs), strict=True)
        return [self._add(model, name, each, replace, force) for (name, _), each in drafts]

    @one_blas_thread()
    def identify(
        self, *audio: Audio, threshold: float | None = None, top: int | None = 5, jobs: int | None = None
    ) -> list[Identification]:
        """One answer for each voice of each file. `top=None` ranks everyone."""
        if top is not None and top < 1:
            raise UserError(f"top is the length of the ranking, 1 or more, not {top}")
        check_threshold(threshold)
        model = self.model
        by_clip = model.map(partial(_tests, model), all_clips(audio), "recordings", jobs)
        return [
            identification(recording, candidates, threshold, top, model.greatest_log10_lr(candidates))
            for block in batches(itertools.chain.from_iterable(by_clip), TESTS_PER_BLOCK)
            for recording, candidates in score_own_speech(self._database, model, block)
        ]

    @one_blas_thread()
    def verify(self, name: str, audio: Audio, *, threshold: float | None = None) -> Comparison:
        """Whether this speaker is one of the audio's voices, and which."""
        check_threshold(threshold)
        clip = single_clip(audio)
        return verify_voices(self._database, self.model, self._enrolled_name(name), clip, threshold)

    @one_blas_thread()
    def search(
        self, name: str, *audio: Audio, threshold: float | None = None, jobs: int | None = None
    ) -> Search:
        """Where this speaker may speak, in all of every recording. A folder means its files."""
        check_threshold(threshold)
        return search_clips(self._database, self.model, self._enrolled_name(name), audio, threshold, jobs)

    def remove(self, *names: str) -> None:
        """Their voiceprints, speech and names are overwritten in the file."""
        with self._database.transaction(writing=True) as connection:
            for name in self._enrolled(names, rows.bands_by_speaker(connection)):
                rows.delete_speaker(connection, name)
        self._database.scrub()

    @one_blas_thread()
    def migrate(self, path: AnyPath | None = None, model: AnyPath | Model | None = None) -> list[Enrolment]:
        """Enrol everyone's speech anew with `model`, or else the default: here, or in the store at `path`."""
        if path is None:
            replace_model(self._database, Model.load(model))
            self._wanted = None
            return [Enrolment(speaker.name, speaker, []) for speaker in self.speakers()]
        with self._database.transaction() as connection:
            names = list(rows.bands_by_speaker(connection))
        target = Store(path, Model.load(model))
        if target._database.exists():
            self._require_copy(target)
        loaded = target._enrolling_model()

        def draft(name: str) -> Draft:
            offered = self._speech(name).items()
            return target._draft(loaded, name, offered, replace=False, force=True).without_frames(loaded)

        drafts = zip(names, loaded.map(draft, names, "speakers", None), strict=True)
        return [target._add(loaded, name, each, replace=False, force=True) for name, each in drafts]

    def _require_copy(self, target: "Store") -> None:
        """A migration that was cut short may go on. In any other store, namesakes would be blended."""
        with self._database.transaction() as ours, target._database.transaction() as theirs:
            is_part = all(
                rows.read_digests(theirs, name) <= rows.read_digests(ours, name)
                for name in rows.bands_by_speaker(theirs)
            )
        if not is_part or target._database.path.samefile(self._database.path):
            raise UserError(f"{target._database.path} is a store already; name a new one")

    def _draft(
        self, model: Model, name: str, offered: Iterable[tuple[str, Screened]], replace: bool, force: bool
    ) -> Draft:
        stored = self._speech(name) if self._database.exists() and not replace else {}
        admitted, offers = admit(((key, model.checked(screened)) for key, screened in offered), stored)
        return Draft.of(model, stored, admitted, offers, force)

    def _add(self, model: Model, name: str, draft: Draft, replace: bool, force: bool) -> Enrolment:
        # The slow part holds no lock. If another writer has changed this speaker meanwhile, it is redone.
        while True:
            problems = self._vet(model, name, draft)
            new = {key: screened for key, screened in draft.admitted.items() if key not in problems}
            recordings, speech = draft.recordings(problems), draft.stored | new
            if all(recording.problem for recording in recordings):
                return Enrolment(name, None, recordings)
            if not self._database.exists():
                self._database.create(model)
                self._require_model(model)
            is_as_drafted = not new or problems.keys() == draft.odd.keys()
            voiceprint = draft.voiceprint if is_as_drafted else model.enroll([*speech.values()])
            with self._database.transaction(writing=True, model=model) as connection:
                if replace or rows.read_digests(connection, name) == draft.stored.keys():
                    if new:
                        rows.write_speaker(connection, name, speech, voiceprint)
                    return Enrolment(name, next(iter(rows.read_speakers(connection, name)), None), recordings)
            draft = Draft.of(model, self._speech(name), draft.admitted, draft.offers, force)

    def _enrolling_model(self) -> Model:
        return self._wanted or (self.model if self._database.exists() else self._default_model)

    @cached_property
    def _default_model(self) -> Model:
        return Model.load()

    def _vet(self, model: Model, name: str, draft: Draft) -> dict[str, str]:
        if not draft.tests:
            return {}
        has_speakers = self._database.exists() and self.speakers()
        score = partial(score_enrolled, self._database, model) if has_speakers else None
        return vet(model, name, draft.tests, None if draft.stored else draft.odd, score)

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


def _offer(model: Model, clip: Clip) -> tuple[str, Screened]:
    screened = screen_single_speaker(clip, model.diariser)
    return rows.digest(screened), screened


def _tests(model: Model, clip: Clip) -> list[Screened]:
    """Its voices, with the work on each that no enrolled speaker affects."""
    voices = [*map(model.checked, screen_voices(clip, model.diariser))]
    for voice in voices:
        if not voice.recording.problem:
            model.prepare_test(model.bands_for(voice)[0], voice)
    return voices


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
