"""Degrading a data directory, with noise from files, from its other speakers, or generated."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import soundfile

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.features.augment.channels import TELEPHONE_RATE, limit
from twosec.features.augment.degradation import DegradationSettings, degrade, draw_noise
from twosec.features.framing import resample
from twosec.io.audio import Audio, AudioFile, to_16_bits
from twosec.io.conf import write_conf
from twosec.io.data.babble import BABBLE_SECONDS, babble_utterances
from twosec.io.data.directory import DataDir, table_key
from twosec.io.data.long_audio import load_excerpts, pieces, seconds_of
from twosec.io.data.utterance import Utterance, file_source
from twosec.io.data.utterance_audio import check_recordings, open_utterances, read_signal, side_of, skipping
from twosec.io.output import OutputDir
from twosec.io.tables import speaker_id, write_skipped
from twosec.jobs.pool import JOB_FOLDER, Jobs
from twosec.pipeline.features import skipped_remark
from twosec.pipeline.noise_files import Noises, Piece, all_noise_pieces
from twosec.progress import progress
from twosec.seeds import rng_for

SETTINGS_FILE = "degradation.conf"

# Rounding to 16 bits would itself be noise beside fainter noise than this.
GREATEST_16_BIT_SNR = 30

# What these tables say of the audio is no longer true of its copy.
_STALE_TABLES = ("feats.scp", "vad.scp", "cmvn.scp", "utt2dur", "utt2num_frames")


def degrade_data(
    data: DataDir,
    settings: DegradationSettings,
    noise_files: Sequence[Path],
    rate: int,
    seed: int,
    out: OutputDir,
    jobs: Jobs,
) -> str:
    """Write a data directory with the same ids and a WAV file for each. A `rate` of 0 changes none."""
    if ("recorded" in settings.noise) != bool(noise_files):
        raise UserError("--noise-dir and --noise=recorded go together; add the one that is missing")
    if rate and rate < TELEPHONE_RATE:
        raise UserError(f"--sample-frequency is 0, or at least {TELEPHONE_RATE}")
    check_recordings(data.utterances)
    parts = jobs.map(
        _degrade_part,
        jobs.split(data.utterances),
        "degrade",
        settings=settings,
        noises=all_noise_pieces(noise_files),
        voices=choose_voices(data, seed) if "babble" in settings.noise else {},
        new_rate=rate,
        seed=seed,
        folder=JOB_FOLDER,
    )
    skipped = {key: reason for _, reasons in parts for key, reason in reasons.items()}
    (out.path / "wav").mkdir()
    utterances = []
    for utterance, path in (pair for written, _ in parts for pair in written):
        path.replace(out.path / "wav" / path.name)
        source = file_source(out.final / "wav" / path.name)
        utterances.append(Utterance(utterance.id, utterance.speaker, source, spans=utterance.spans))
    if not utterances:
        raise UserError("no utterance can be used; first, {}: {}".format(*min(skipped.items())))
    tables = {
        name: table
        for name, table in data.tables.items()
        if name not in _STALE_TABLES and table_key(name) != "reco"
    }
    (degraded := DataDir(utterances, data.genders, tables)).write(out.path)
    write_conf(out.path / SETTINGS_FILE, settings)
    write_skipped(out.path, skipped)
    return f"{degraded} in {out.final}" + skipped_remark(skipped, out)


def choose_voices(data: DataDir, seed: int) -> dict[str, Audio]:
    """Some speech of each of a few speakers, to make babble of."""
    return {
        utterance.speaker: Audio(samples[: BABBLE_SECONDS * rate], rate)
        for utterance, (samples, rate) in load_excerpts(babble_utterances(data, seed), {})
    }


def write_noise(
    path: Path | str,
    settings: DegradationSettings,
    seconds: float,
    rate: int,
    seed: int,
    voices: Mapping[str, Audio],
) -> None:
    """Generated noise alone, as loud as it can be without clipping."""
    path = Path(path)
    if path.suffix.lower() != ".wav":
        raise UserError(f"noise is written as WAV; end the name {path.name} in .wav")
    talkers = [resample(*audio, rate) for audio in voices.values()]
    noise = draw_noise(round(seconds * rate), rate, settings, rng_for(seed, "noise"), talkers)
    _write_wav(path, [limit(noise / abs(noise).max())], rate, settings)


def _write_wav(path: Path, copies: Iterable[Floats], rate: int, settings: DegradationSettings) -> int:
    """In 16 bits, which Kaldi reads, unless stable noise's peaks or a high SNR need the range of floats.

    Returns the number of samples.
    """
    floats = settings.noise and ("stable" in settings.noise or settings.snr[-1] > GREATEST_16_BIT_SNR)
    with soundfile.SoundFile(path, "w", rate, 1, "FLOAT" if floats else "PCM_16") as file:
        for samples in copies:
            file.write(samples if floats else to_16_bits(samples))
        return int(file.frames)


def _degrade_part(
    utterances: Sequence[Utterance],
    settings: DegradationSettings,
    noises: Sequence[Piece],
    voices: Mapping[str, Audio],
    new_rate: int,
    seed: int,
    folder: Path,
) -> tuple[list[tuple[Utterance, Path]], dict[str, str]]:
    @cache
    def at_rate(rate: int) -> tuple[Noises, dict[str, Floats]]:
        talkers = {speaker: resample(*audio, rate) for speaker, audio in voices.items()}
        return Noises(noises, rate), talkers

    def copies(utterance: Utterance, recording: AudioFile, rate: int) -> Iterator[Floats]:
        """The pieces of a long utterance draw alike, so they share one room, handset and SNR."""
        recordings, talkers = at_rate(rate)
        others = [voice for speaker, voice in talkers.items() if speaker != utterance.speaker]
        parts = pieces(utterance, recording)
        for piece in parts:
            whole = len(parts) == 1
            audio = (
                read_signal(piece, recording)
                if whole
                else recording.read(piece.start, piece.end, side_of(piece, recording))
            )
            samples, rng = resample(*audio, rate), rng_for(seed, "degrade", utterance.id)
            yield degrade(samples, rate, settings, rng, others, recordings) if samples.any() else samples

    written = []
    skipped: dict[str, str] = {}
    for utterance, recording in open_utterances(progress(utterances, "degrade"), skipped):
        with skipping(utterance, skipped):
            rate = new_rate or recording.rate
            path = folder / ("-".join(map(speaker_id, utterance.id.split("-"))) + ".wav")
            length = _write_wav(path, copies(utterance, recording, rate), rate, settings)
            written.append(
                (_stretched(utterance, length / round(seconds_of(utterance, recording) * rate)), path)
            )
    return written, skipped


def _stretched(utterance: Utterance, factor: float) -> Utterance:
    """Its spans follow a change of speed."""
    spans = utterance.spans and tuple((start * factor, end * factor) for start, end in utterance.spans)
    return Utterance(utterance.id, utterance.speaker, utterance.source, spans=spans)
