"""A model of the user's own, from speakers like those whom it will meet."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from twosec.api.clips import AnyPath, Clip, as_clip, clips_by_speaker
from twosec.api.model import (
    BAND_FILES,
    BANDS,
    MODEL_FILES,
    POPULATION_FILE,
    SYSTEM_FILE,
    TELEPHONE,
    WIDEBAND,
    Model,
    network_content,
    require_usable,
)
from twosec.api.results import Band
from twosec.api.screened import screen_single_speaker
from twosec.errors import UserError, first_reasons
from twosec.io.conf import Assignment, load_settings, read_conf
from twosec.io.data.directory import DataDir
from twosec.io.data.long_audio import load_excerpts
from twosec.io.data.utterance import Utterance, file_source
from twosec.io.data.utterance_audio import check_recordings
from twosec.io.datadir_reader import read_data_dir
from twosec.io.folders import shipped
from twosec.io.network import NETWORK_FILE
from twosec.io.tables import speaker_id, utterance_id
from twosec.jobs.local import cores
from twosec.jobs.pool import Jobs
from twosec.pipeline.training import train_system
from twosec.progress import progress
from twosec.system.calibration_sessions import GREATEST_SHARE, LEAST_SPEAKERS
from twosec.system.expert_conf import ExpertSettings
from twosec.system.feature_confs import network_swaps

MIN_TRAINING_SPEAKERS = round(LEAST_SPEAKERS / GREATEST_SHARE)
# A few dull recordings among wideband ones are part of what the system will meet.
NEARLY_ALL = 0.95


@dataclass(frozen=True)
class Training:
    model: str
    speakers: dict[Band, int]
    """For each system that could be trained."""
    population: str
    left_out: dict[str, str]
    """Why, by file or utterance."""


def train(
    folder: AnyPath | Clip,
    model: AnyPath,
    *,
    population: str | None = None,
    audio_root: AnyPath | None = None,
    confs: Mapping[Band, AnyPath] | None = None,
    network: AnyPath | None = None,
    network_conf: AnyPath | None = None,
    conf: AnyPath | None = None,
    jobs: int | None = None,
    replace: bool = False,
) -> Training:
    """`folder` has one subfolder a speaker, or is a Kaldi data directory. `model` is the folder to write.

    With a `network`, an ONNX file or a hub id, one system serves both bands, and `conf` may describe it.
    """
    target, clip, left_out = Path(model), as_clip(folder), dict[str, str]()
    _check_target(target, replace)
    pool, has_network = job_pool(jobs), bool(network or network_conf or conf)
    if has_network and confs:
        raise UserError("with a network one system serves both bands, so its conf is given with --config")
    if has_network:
        settings = {SYSTEM_FILE: network_settings(network, network_conf, conf)}
    else:
        settings = {BAND_FILES[band]: _settings(band, (confs or {}).get(band)) for band in BANDS}
    if Path(clip.name, "wav.scp").is_file():
        if clip != Clip(clip.audio):
            raise UserError("a data directory gives its own channels and spans, in its segments file")
        root = None if audio_root is None else Path(audio_root)
        data, wide_ids = _survey_data(read_data_dir(Path(clip.name), root), left_out)
    else:
        data, wide_ids = _survey_folder(clip, left_out)
    by_band = _by_band(data, wide_ids, left_out)
    by_file = {BAND_FILES[band]: band_data for band, band_data in by_band.items()}
    if has_network:
        by_band, by_file = dict.fromkeys(BANDS, data), {SYSTEM_FILE: data}
    speakers = {band: len(band_data.by_speaker()) for band, band_data in by_band.items()}
    population = population or f"the {speakers[TELEPHONE]} speakers of {Path(clip.name).resolve().name}"
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target, prefix=".partial") as draft:
        systems = {file: (settings[file], file_data) for file, file_data in by_file.items()}
        left_out |= write_model(Path(draft), systems, population, pool)
        _publish(Path(draft), target)
    return Training(str(target), speakers, Model.load(target).population, left_out)


def job_pool(jobs: int | None) -> Jobs:
    if jobs is not None and jobs < 1:
        raise UserError(f"training takes one job or more, not {jobs}")
    return Jobs(jobs or cores())


def network_settings(
    network: AnyPath | None, input_conf: AnyPath | None, conf: AnyPath | None
) -> ExpertSettings:
    """Of the one system for both bands. Loading them fetches a network that is on the hub."""
    path = shipped("conf", "systems", "neural.conf") if conf is None else Path(conf)
    if input_conf and not Path(input_conf).exists() and shipped(os.fspath(input_conf)).is_file():
        input_conf = shipped(os.fspath(input_conf))
    swaps = network_swaps(os.fspath(network or ""), Path(input_conf) if input_conf else None)
    settings = ExpertSettings.from_assignments([*read_conf(path), *map(Assignment, swaps, swaps.values())])
    if not settings.takes_conf("network"):
        raise UserError(f"{path} has no part with --front-end=network")
    return _usable(settings, path, WIDEBAND)


def write_model(
    folder: Path, systems: Mapping[str, tuple[ExpertSettings, DataDir]], population: str, jobs: Jobs
) -> dict[str, str]:
    """Train each system into the file of that name. Returns why any utterances were left out."""
    left_out, trained = dict[str, str](), []
    for file, (settings, data) in systems.items():
        system, skipped = train_system(settings, data, jobs)
        system.save(folder / file)
        trained.append(system)
        left_out |= {f"{key} ({Path(file).stem})": reason for key, reason in skipped.items()}
    if any(system.networks for system in trained):
        (folder / NETWORK_FILE).write_bytes(network_content(trained))
    (folder / POPULATION_FILE).write_text(f"{population}\n", "utf-8", "replace")
    return left_out


def _settings(band: Band, conf: AnyPath | None) -> ExpertSettings:
    path = shipped("conf", "command", f"{band}.conf") if conf is None else Path(conf)
    return _usable(load_settings(ExpertSettings, path), path, band)


def _usable(settings: ExpertSettings, path: Path, band: Band) -> ExpertSettings:
    for system in settings.systems:
        require_usable(path, system.shared.sample_frequency, bool(system.shared.calibration.speakers), band)
    return settings


def _check_target(target: Path, replace: bool) -> None:
    if target.exists() and not target.is_dir():
        raise UserError(f"{target} is in the way of the model's folder")
    if not replace and any((target / name).exists() for name in MODEL_FILES):
        raise UserError(f"{target} holds a model already; name another folder, or ask to replace it")


def _publish(draft: Path, target: Path) -> None:
    """A folder is a model only with its population, so that goes first and comes last."""
    for name in reversed(MODEL_FILES):
        (target / name).unlink(missing_ok=True)
    for name in MODEL_FILES:
        if (draft / name).exists():
            (draft / name).replace(target / name)


def _survey_folder(folder: Clip, left_out: dict[str, str]) -> tuple[DataDir, set[str]]:
    """The usable files, and the ids of those that are wideband."""
    utterances, wide = [], set()
    for speaker, clips in progress(clips_by_speaker(folder).items(), "survey"):
        for clip in clips:
            path, screened = Path(clip.name), screen_single_speaker(clip)
            if screened.recording.problem:
                left_out[clip.name] = screened.recording.problem
                continue
            key = utterance_id(speaker, str(path.relative_to(Path(folder.name, speaker))))
            side, end = screened.recording.channel and screened.recording.channel - 1, screened.recording.end
            utterances.append(
                Utterance(key, speaker_id(speaker), file_source(path), key, clip.start, end, side)
            )
            wide |= {key} if screened.is_wideband else set()
    return DataDir(utterances), wide


def _survey_data(data: DataDir, left_out: dict[str, str]) -> tuple[DataDir, set[str]]:
    check_recordings(data.utterances)
    wide = set()
    for utterance, audio in load_excerpts(progress(data.utterances, "survey"), left_out):
        screened = screen_single_speaker(Clip(audio))
        if screened.recording.problem:
            left_out[utterance.id] = screened.recording.problem
        elif screened.is_wideband:
            wide.add(utterance.id)
    return data.having(utterance for utterance in data.utterances if utterance.id not in left_out), wide


def _by_band(data: DataDir, wide_ids: set[str], left_out: Mapping[str, str]) -> dict[Band, DataDir]:
    if len(data.by_speaker()) < MIN_TRAINING_SPEAKERS:
        raise UserError(
            f"training needs the speech of {MIN_TRAINING_SPEAKERS} speakers or more, and found "
            f"{len(data.by_speaker())}; a few people need no training, only enrolment"
            + first_reasons(left_out)
        )
    wide = data.having(utterance for utterance in data.utterances if utterance.id in wide_ids)
    by_band = {WIDEBAND: data if len(wide) >= NEARLY_ALL * len(data) else wide, TELEPHONE: data}
    return {
        band: band_data
        for band, band_data in by_band.items()
        if len(band_data.by_speaker()) >= MIN_TRAINING_SPEAKERS
    }
