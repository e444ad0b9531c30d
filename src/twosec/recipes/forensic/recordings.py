"""Each recording of a case on its own: whether it can be used, how good it is, and its vector."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.io.data.utterance import Utterance
from twosec.io.data.utterance_audio import skipping
from twosec.io.output import OutputDir
from twosec.jobs.pool import JOB_FOLDER, Jobs
from twosec.pipeline.features import ArchivePart, publish_archive, write_part
from twosec.progress import progress
from twosec.recipes.forensic.case import Case
from twosec.system.conditioning import load_speech
from twosec.system.recogniser import System

VECTOR_BACKENDS = ("supervector", "embedding")


def extract_vectors(system_file: Path, case: Case, out: OutputDir, jobs: Jobs) -> str:
    """Write an archive with a unit vector for each recording: those of the system's parts, joined."""
    system = System.load(system_file)
    if not system.has_vectors:
        raise UserError(
            f"{system_file} gives no vectors; its --backend must be {' or '.join(VECTOR_BACKENDS)}"
        )
    parts = jobs.split(case.data.utterances)
    return publish_archive(jobs.map(_vector_part, parts, "vectors", system=system, folder=JOB_FOLDER), out)


def _vector_part(utterances: Sequence[Utterance], system: System, folder: Path) -> ArchivePart:
    skipped: dict[str, str] = {}

    def vectors() -> Iterator[tuple[str, Floats]]:
        for utterance, speech in load_speech(
            progress(utterances, "vectors"), system.settings.shared, skipped
        ):
            with skipping(utterance, skipped):
                yield utterance.id, system.vector(speech)[None]

    return write_part(folder, vectors(), skipped)
