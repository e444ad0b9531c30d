"""The audio of utterances, from files or from the commands in wav.scp."""

import itertools
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from twosec.errors import UnusableAudio
from twosec.io.audio import Audio, AudioFile, decode, open_audio
from twosec.io.data.utterance import Utterance, is_command

# Kaldi's extract-segments cuts a segment that ends this little past its recording.
MAX_OVERSHOOT_SECONDS = 0.5


def load_utterances(
    utterances: Iterable[Utterance], skipped: dict[str, str]
) -> Iterator[tuple[Utterance, Audio]]:
    """Each utterance with its audio, at its own rate. Unusable ones go into `skipped` with the reason."""
    for utterance, recording in open_utterances(utterances, skipped):
        with skipping(utterance, skipped):
            yield utterance, read_signal(utterance, recording)


def read_signal(utterance: Utterance, recording: AudioFile) -> Audio:
    samples, rate = recording.read(utterance.start, utterance.end, side_of(utterance, recording))
    if samples[0] == samples[len(samples) // 2] and samples.min() == samples.max():
        raise UnusableAudio("its audio is digital silence")
    return Audio(samples, rate)


def open_utterances(
    utterances: Iterable[Utterance], skipped: dict[str, str]
) -> Iterator[tuple[Utterance, AudioFile]]:
    """Each utterance with its open recording. Neighbours from one recording share it."""
    for source, neighbours in itertools.groupby(utterances, lambda utterance: utterance.source):
        group = list(neighbours)
        try:
            with _open_source(source, group[0]) as recording:
                for utterance in group:
                    _check_length(utterance, recording)
                    yield utterance, recording
        except UnusableAudio as error:
            skipped.update({utterance.id: str(error) for utterance in group})


@contextmanager
def skipping(utterance: Utterance, skipped: dict[str, str]) -> Iterator[None]:
    """If the block finds the utterance unusable, note why and go on."""
    try:
        yield
    except UnusableAudio as error:
        skipped[utterance.id] = str(error)


def side_of(utterance: Utterance, recording: AudioFile) -> int | None:
    """Where a command or a mono file already holds one side of a call, there is no channel to choose."""
    return utterance.channel if recording.channels > 1 else None


def check_recordings(utterances: Iterable[Utterance]) -> None:
    """Raise now, before long work, if a file is absent or a segment ends past its audio. Runs no command."""
    files = [utterance for utterance in utterances if not is_command(utterance.source)]
    for utterance in files:
        if not Path(utterance.source).is_file():
            raise utterance.error(f"there is no file {utterance.source}; correct wav.scp")
    for _ in open_utterances((utterance for utterance in files if utterance.is_segment), {}):
        pass


def _check_length(utterance: Utterance, recording: AudioFile) -> None:
    if (
        utterance.start >= recording.seconds
        or (utterance.end or 0) > recording.seconds + MAX_OVERSHOOT_SECONDS
    ):
        raise utterance.error(
            f"the segment reaches {utterance.end or utterance.start:g} s, past the end of {recording.name} "
            f"({recording.seconds:.2f} s); correct its times"
        )


@contextmanager
def _open_source(source: str, utterance: Utterance) -> Iterator[AudioFile]:
    if not is_command(source):
        with open_audio(Path(source)) as recording:
            yield recording
        return
    # On disk, a long recording costs no memory and its segments can be read in any order.
    with tempfile.TemporaryFile(buffering=0) as spool:
        command = ["bash", "-o", "pipefail", "-c", source[:-1]]
        run = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=spool, stderr=subprocess.PIPE)
        said = " ".join(run.stderr.decode(errors="replace").split())[-300:]
        outcome = f"`{source}` exited with code {run.returncode}" + (f" and said: {said}" if said else "")
        if run.returncode:
            raise utterance.error(outcome)
        try:
            with decode(spool, "the command's output") as recording:
                yield recording
        except UnusableAudio as error:
            raise UnusableAudio(f"{error}; {outcome}") from None
