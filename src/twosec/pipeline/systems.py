"""Enrolling and embedding data directories with a trained system, over jobs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from twosec.arrays import Floats
from twosec.errors import UnusableAudio, UserError
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance
from twosec.io.data.utterance_audio import skipping
from twosec.io.output import OutputDir
from twosec.io.output.fingerprint import file_sha256, fingerprint
from twosec.jobs.pool import JOB_FOLDER, Jobs
from twosec.models.background import batches
from twosec.pipeline.features import ArchivePart, publish_archive, skipped_remark, write_part
from twosec.progress import progress
from twosec.system.conditioning import load_speech
from twosec.system.conf import Role
from twosec.system.extraction import Features
from twosec.system.part import MODELS_PER_BLOCK
from twosec.system.recogniser import System
from twosec.system.stored_features import FeatureLayout, StoredFeatures

MADE_BY = "system.sha256"
OF_UTTERANCES = "utterance_feats"
"""Beside models that are each of one utterance: the fingerprint of the features that they were made from."""


@dataclass(frozen=True, eq=False)
class FeatureSource:
    """The features of enrolment or test utterances: from archives if there are any, else from audio."""

    layout: FeatureLayout
    stored: StoredFeatures | None

    @classmethod
    def open(cls, system: System, role: Role, folder: Path | None, utterances: Sequence[Utterance]) -> Self:
        layout = FeatureLayout(system.extractor, role)
        if not folder:
            layout.check_inputs(utterances)
        return cls(layout, StoredFeatures(folder, layout) if folder else None)

    def read(
        self, utterances: Iterable[Utterance], skipped: dict[str, str]
    ) -> Iterator[tuple[str, list[Features]]]:
        if self.stored:
            return self.stored.of_utterances(utterances, skipped)
        return self.layout.compute(utterances, skipped)


def enroll_speakers(
    system_file: Path,
    data: DataDir,
    feats: Path | None,
    out: OutputDir,
    jobs: Jobs,
    per_utterance: bool = False,
) -> str:
    """Write an archive with a model for each speaker or each utterance, and return the summary line."""
    system = System.load(system_file)
    source = FeatureSource.open(system, "enrolment", feats, data.utterances)
    parts = jobs.map(
        _enroll_part,
        data.split(jobs.count, per_utterance),
        "enroll",
        per_utterance=per_utterance,
        system=system,
        source=source,
        folder=JOB_FOLDER,
    )
    publish_archive(parts, out)
    (out.path / MADE_BY).write_text(file_sha256(system_file))
    if per_utterance and feats:
        (out.path / OF_UTTERANCES).write_text(fingerprint(feats))
    skipped = {key: reason for part in parts for key, reason in part.skipped.items()}
    count = sum(len(part.rows) for part in parts)
    return f"{count} {'utterances' if per_utterance else 'speakers'} in {out.final}" + skipped_remark(
        skipped, out
    )


def extract_vectors(system_file: Path, data: DataDir, feats: Path | None, out: OutputDir, jobs: Jobs) -> str:
    """Write an archive with a unit vector for each utterance, and return the summary line."""
    system = System.load(system_file)
    if not system.has_vectors:
        raise UserError(
            f"{system_file} gives no vectors; its --backend must be supervector, ivector or embedding"
        )
    if feats and system.gate:
        raise UserError(
            "one expert makes all the vectors, but the gate chose these features; leave out --feats"
        )
    stored = FeatureSource.open(system, "test", feats, data.utterances).stored
    parts = jobs.split(data.utterances)
    return publish_archive(
        jobs.map(_vector_part, parts, "vectors", system=system, stored=stored, folder=JOB_FOLDER), out
    )


def _vector_part(
    utterances: Sequence[Utterance], system: System, stored: StoredFeatures | None, folder: Path
) -> ArchivePart:
    skipped: dict[str, str] = {}

    def vectors() -> Iterator[tuple[str, Floats]]:
        if stored:
            for key, (features,) in stored.of_utterances(progress(utterances, "vectors"), skipped):
                yield key, system.vector_of(features)[None]
            return
        for utterance, speech in load_speech(
            progress(utterances, "vectors"), system.settings.shared, skipped
        ):
            with skipping(utterance, skipped):
                yield utterance.id, system.vector(speech)[None]

    return write_part(folder, vectors(), skipped)


def _enroll_part(
    data: DataDir, per_utterance: bool, system: System, source: FeatureSource, folder: Path
) -> ArchivePart:
    skipped: dict[str, str] = {}
    groups = {each.id: [each] for each in data.utterances} if per_utterance else data.by_speaker()
    kind = "utterance" if per_utterance else "speaker"

    def raw_models() -> Iterator[tuple[str, list[Floats]]]:
        for speaker, utterances in progress(groups.items(), "enrolment"):
            sessions = [copy for _, copies in source.read(utterances, skipped) for copy in copies]
            try:
                if not sessions:
                    raise UnusableAudio("none of its utterances can be used")
                yield speaker, system.raw_model(sessions)
            except UnusableAudio as error:
                skipped.setdefault(speaker, f"this {kind} is not enrolled: {error}")

    def models() -> Iterator[tuple[str, Floats]]:
        if not system.fixed_size:  # an archive's matrices have one width, so each model is a column
            yield from ((speaker, system.with_moments([raw]).T) for speaker, raw in raw_models())
            return
        for block in batches(raw_models(), MODELS_PER_BLOCK):
            speakers, raw = zip(*block, strict=True)
            yield from zip(speakers, system.with_moments(raw)[:, None], strict=True)

    return write_part(folder, models(), skipped)
