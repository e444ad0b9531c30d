"""The slow part of an enrolment, which needs nobody else in the store and so can run beside others."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from twosec.api.model import Model, Voiceprint
from twosec.api.results import Recording
from twosec.api.screened import Screened
from twosec.api.vetting import judged_part, unlike_each_other

MAX_SECONDS_PER_SPEAKER = 300

Offer = tuple[str, Recording]
"""A recording's digest, and what screening made of it."""


@dataclass(frozen=True, eq=False)
class Draft:
    """Recordings go by their digests."""

    stored: dict[str, Screened]
    """The speech that the name already has."""
    admitted: dict[str, Screened]
    offers: list[Offer]
    tests: dict[str, Screened]
    """What vetting judges of the admitted speech. With `force` there is none."""
    odd: dict[str, str]
    """Why some of a new speaker's recordings don't go with the rest."""
    voiceprint: Voiceprint
    """Of all but those."""

    @classmethod
    def of(
        cls,
        model: Model,
        stored: dict[str, Screened],
        admitted: dict[str, Screened],
        offers: list[Offer],
        force: bool,
    ) -> Self:
        model.prepare_enrolment([*admitted.values()])
        tests = {} if force else {key: judged_part(screened) for key, screened in admitted.items()}
        odd = {} if stored else unlike_each_other(model, tests)
        kept = [screened for key, screened in admitted.items() if key not in odd]
        return cls(
            stored, admitted, offers, tests, odd, model.enroll([*stored.values(), *kept]) if kept else {}
        )

    def without_frames(self, model: Model) -> Self:
        """Small enough to hand to another process, which then has little left to do."""
        for screened in (*self.stored.values(), *self.admitted.values()):
            screened.sessions.clear()
            if screened not in self.tests.values():
                screened.features.clear()
        for test in self.tests.values():
            model.prepare_test(model.bands_for(test)[0], test)
        return self

    def recordings(self, problems: Mapping[str, str]) -> list[Recording]:
        return [
            replace(recording, problem=problems.get(key, recording.problem)) for key, recording in self.offers
        ]


def admit(
    offered: Iterable[tuple[str, Screened]], stored: Mapping[str, Screened]
) -> tuple[dict[str, Screened], list[Offer]]:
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
