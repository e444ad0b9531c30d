"""Enrolment, test and calibration features on disk: an archive for each front end of each expert.

Each matrix is labelled with its owner, such as an utterance, and with the other fields of its `Features`.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from twosec.errors import UserError
from twosec.io.archive import Archive, Row, archive_files, read_labels
from twosec.io.data.utterance import Utterance
from twosec.io.output.fingerprint import digest
from twosec.io.tables import SKIPPED, read_values, write_table
from twosec.io.text import read_lines
from twosec.system.conf import Role
from twosec.system.extraction import Extractor, Features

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

    def archives(self, expert: int) -> list[str]:
        """The archive of each part. Parts with the same features share one."""
        settings, named = self.extractor.experts[expert], len(self.extractor.experts) > 1
        numbers = (settings.front_ends.index(part.features) for part in settings.parts)
        return [archive_name(number, expert if named else None) for number in numbers]

    def rows(self, key: str, owner: str, features: Features) -> Iterator[Row]:
        labels = (key, owner, features.seconds, json.dumps([dict(features.measures), features.traits]))
        for archive, matrix in dict(
            zip(self.archives(features.expert), features.by_part, strict=True)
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
            by_part = [self._archives[name][key] for name in self._names[expert]]
            measures, traits = json.loads(facts)
            found.append(Features(by_part, float(seconds), expert, measures, tuple(traits)))
        return found

    def of_utterances(
        self, utterances: Iterable[Utterance], skipped: dict[str, str]
    ) -> Iterator[tuple[str, list[Features]]]:
        """What `Extractor.of_utterances` gave when the features were computed."""
        reasons = read_values(self.folder / SKIPPED) if (self.folder / SKIPPED).exists() else {}
        for utterance in utterances:
            if utterance.id in self._labels:
                yield utterance.id, self.of(utterance.id)
            elif utterance.id in self.also_enrolled:
                yield utterance.id, self.enrolment.of(utterance.id)[:1]
            elif utterance.id in reasons:
                skipped[utterance.id] = reasons[utterance.id]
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
    def _names(self) -> list[list[str]]:
        return [self.layout.archives(expert) for expert in range(len(self.layout.extractor.experts))]

    @cached_property
    def _archives(self) -> dict[str, Archive]:
        """An expert that the gate gave no test has none."""
        folders = {name: self.folder / name for names in self._names for name in names}
        return {name: Archive(folder) for name, folder in folders.items() if folder.exists()}

    @cached_property
    def _labels(self) -> dict[str, Sequence[tuple[int, str, str, str]]]:
        by_owner: dict[str, list[tuple[int, str, str, str]]] = {}
        for expert, names in enumerate(self._names):
            for path in archive_files(self.folder / names[0]):
                for (key, owner, seconds, measures), _ in read_labels(path):
                    by_owner.setdefault(owner, []).append((expert, key, seconds, measures))
        return dict(by_owner)
