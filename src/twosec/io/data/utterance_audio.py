"""The audio of utterances, from files or from the commands in wav.scp."""

import itertools
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from twosec.arrays import blocks
from twosec.errors import UnusableAudio
from twosec.io.audio import Audio, AudioFile, decode, open_audio
from twosec.io.commands import run_piped
from twosec.io.data.utterance import Utterance, ark_offset, is_command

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
        if not os.path.isfile(ark_offset(utterance.source)[0]):  # noqa: PTH113  (a Path costs more)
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


def _open_source(source: str, utterance: Utterance) -> AbstractContextManager[AudioFile]:
    if is_command(source):
        return _open_command(source, utterance)
    file, offset = ark_offset(source)
    return open_audio(file) if offset is None else _open_in_ark(Path(file), offset, utterance)


@contextmanager
def _open_command(source: str, utterance: Utterance) -> Iterator[AudioFile]:
    with run_piped(source) as piped:
        if piped.failed:
            raise utterance.error(piped.outcome)
        try:
            with decode(piped.output, "the command's output") as recording:
                yield recording
        except UnusableAudio as error:
            raise UnusableAudio(f"{error}; {piped.outcome}") from None


@contextmanager
def _open_in_ark(path: Path, offset: int, utterance: Utterance) -> Iterator[AudioFile]:
    """Kaldi's wav-copy writes whole WAV files, each after its id."""
    with path.open("rb") as ark, tempfile.TemporaryFile(buffering=0) as wav:
        ark.seek(offset)
        if not (head := ark.read(8)).startswith(b"RIFF"):
            raise utterance.error(f"{path} has no WAV at byte {offset}; correct wav.scp")
        wav.write(head)
        wav.writelines(
            ark.read(part.stop - part.start) for part in blocks(int.from_bytes(head[4:], "little"), 2**22)
        )
        with decode(wav, utterance.source) as recording:
            yield recording
