"""Enrolment, test and calibration features on disk: an archive for each front end of each expert.

Each matrix is labelled with its owner, such as an utterance, and with the other fields of its `Features`.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from twosec.errors import UserError
from twosec.io.archive import Archive, Row, archive_files, read_labels
from twosec.io.data.utterance import Utterance
from twosec.io.data.utterance_audio import check_recordings
from twosec.io.output.fingerprint import digest
from twosec.io.tables import SKIPPED, read_values, write_table
from twosec.io.text import read_lines
from twosec.system.conf import Role
from twosec.system.extraction import Extractor, Features
from twosec.system.lookup import looked_up, needs_no_audio

SETTINGS_FILE = "settings"
ENROLMENT = "enroll"
ALSO_ENROLLED = "also_enrolled"
"""In a test set's folder: its utterances whose features are in the ENROLMENT folder beside it."""


def archive_name(front_end: int, expert: int | None = None) -> str:
    """Numbers count from 0 here, and from 1 in the name."""
    return ("" if expert is None else f"expert{expert + 1}_") + f"front_end{front_end + 1}"


@dataclass(frozen=True, eq=False)
class FeatureLayout:
    """Which archives an extractor's features go in, and the record of what made them."""

    extractor: Extractor
    role: Role

    @cached_property
    def archives(self) -> list[list[str]]:
        """By expert, the archive of each part. Parts with the same features share one."""
        experts = self.extractor.experts
        return [
            [
                archive_name(settings.front_ends.index(part.features), expert if len(experts) > 1 else None)
                for part in settings.parts
            ]
            for expert, settings in enumerate(experts)
        ]

    def check_inputs(self, utterances: Iterable[Utterance]) -> None:
        if not needs_no_audio(self.extractor):
            check_recordings(utterances)

    def compute(
        self, utterances: Iterable[Utterance], skipped: dict[str, str]
    ) -> Iterator[tuple[str, list[Features]]]:
        """By utterance id. Unusable ones go in `skipped`."""
        if needs_no_audio(self.extractor):
            return looked_up(self.extractor.experts[0], utterances, skipped)
        return self.extractor.of_utterances(utterances, self.role == "enrolment", skipped)

    def rows(self, key: str, owner: str, features: Features) -> Iterator[Row]:
        labels = (
            key,
            owner,
            features.seconds,
            _facts_text(tuple(features.measures.items()), features.traits),
        )
        for archive, matrix in dict(
            zip(self.archives[features.expert], features.by_part, strict=True)
        ).items():
            yield Row(key, matrix, archive, labels)

    def describe(self, folder: Path) -> None:
        write_table(folder / SETTINGS_FILE, self._description())

    def check(self, folder: Path) -> None:
        record = folder / SETTINGS_FILE
        if not record.exists() or read_values(record) != self._description():
            tool = "calibration" if self.role == "calibration" else "trial"
            raise UserError(
                f"{folder} doesn't hold this system's {self.role} features; "
                f"run steps/compute_{tool}_feats.py with its conf, --seed and --sample-frequency"
            )

    def _description(self) -> dict[str, str]:
        texts = {"role": str(self.role)}
        for number, settings in enumerate(self.extractor.experts, 1):
            texts |= {
                f"{number}.{name}": repr(text) for name, text in settings.feature_text(self.role).items()
            }
        if (gate := self.extractor.gate) and self.role != "calibration":
            texts["gate"] = digest(gate.weights.tolist(), gate.offsets.tolist())
        return texts


@dataclass(frozen=True, eq=False)
class StoredFeatures:
    """The features in a folder, by owner. Matrices load when asked for."""

    folder: Path
    layout: FeatureLayout

    def __post_init__(self) -> None:
        self.layout.check(self.folder)

    @property
    def owners(self) -> list[str]:
        return list(self._labels)

    def of(self, owner: str) -> list[Features]:
        found = []
        for expert, key, seconds, facts in self._labels.get(owner, ()):
            by_part = [self._archives[name][key] for name in self.layout.archives[expert]]
            found.append(Features(by_part, float(seconds), expert, *_facts_from(facts)))
        return found

    def of_utterances(
        self, utterances: Iterable[Utterance], skipped: dict[str, str]
    ) -> Iterator[tuple[str, list[Features]]]:
        """What `FeatureLayout.compute` gave."""
        for utterance in utterances:
            if utterance.id in self._labels:
                yield utterance.id, self.of(utterance.id)
            elif utterance.id in self.also_enrolled:
                yield utterance.id, self.enrolment.of(utterance.id)[:1]
            elif utterance.id in self._reasons:
                skipped[utterance.id] = self._reasons[utterance.id]
            else:
                raise utterance.error(f"it has no features in {self.folder}; compute them for this directory")

    @cached_property
    def also_enrolled(self) -> frozenset[str]:
        listing = self.folder / ALSO_ENROLLED
        return frozenset(line.text for line in read_lines(listing)) if listing.exists() else frozenset()

    @cached_property
    def enrolment(self) -> "StoredFeatures":
        return StoredFeatures(
            self.folder.resolve().with_name(ENROLMENT), replace(self.layout, role="enrolment")
        )

    @cached_property
    def _reasons(self) -> dict[str, str]:
        return read_values(self.folder / SKIPPED) if (self.folder / SKIPPED).exists() else {}

    @cached_property
    def _archives(self) -> dict[str, Archive]:
        """An expert that the gate gave no test has none."""
        folders = {name: self.folder / name for names in self.layout.archives for name in names}
        return {name: Archive(folder) for name, folder in folders.items() if folder.exists()}

    @cached_property
    def _labels(self) -> dict[str, Sequence[tuple[int, str, str, str]]]:
        by_owner: dict[str, list[tuple[int, str, str, str]]] = {}
        for expert, names in enumerate(self.layout.archives):
            for path in archive_files(self.folder / names[0]):
                for (key, owner, seconds, measures), _ in read_labels(path):
                    by_owner.setdefault(owner, []).append((expert, key, seconds, measures))
        return dict(by_owner)


# Most systems note the same facts, or none, of every utterance.
@lru_cache(maxsize=8)
def _facts_text(measures: tuple[tuple[str, float], ...], traits: tuple[float, ...]) -> str:
    return json.dumps([dict(measures), traits])


@lru_cache(maxsize=8)
def _facts_from(text: str) -> tuple[Mapping[str, float], tuple[float, ...]]:
    measures, traits = json.loads(text)
    return measures, tuple(traits)
