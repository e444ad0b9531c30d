"""The default model: a pretrained network, with a back end and calibration fitted on this machine."""

import logging
import shutil
import tempfile
import uuid
from dataclasses import replace
from pathlib import Path

from twosec.api.clips import AnyPath
from twosec.api.home import default_link
from twosec.api.model import BANDS, SYSTEM_FILE
from twosec.api.training import MIN_TRAINING_SPEAKERS, Training, job_pool, network_settings, write_model
from twosec.corpora.librispeech import ARCHIVES_URL, PARTS, corpus_root
from twosec.errors import UserError
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import file_source
from twosec.io.data.utterance_audio import check_recordings
from twosec.io.datadir_reader import read_data_dir
from twosec.io.download import download
from twosec.io.folders import home, shipped
from twosec.io.output import locked

DOWNLOADED_PARTS = ("dev-other", "test-other")
POPULATION = "English audiobook readers (LibriSpeech), with simulated rooms, noise and lines"

log = logging.getLogger("twosec")


def setup(
    *,
    network: AnyPath | None = None,
    corpus: AnyPath | None = None,
    network_conf: AnyPath | None = None,
    conf: AnyPath | None = None,
    download_url: str | None = None,
    jobs: int | None = None,
) -> Training:
    """Make the default for new stores, `compare` and `link`. What isn't given is downloaded.

    `network` is an ONNX file or a hub id, and `corpus` is LibriSpeech's folder.
    """
    if default_link().exists() and not default_link().is_symlink():
        raise UserError(f"{default_link()} is in the way, and setup didn't make it; move it elsewhere")
    pool, data = job_pool(jobs), None if corpus is None else _background(Path(corpus).expanduser())
    settings = network_settings(network, network_conf, conf)
    with locked(home() / ".lock", "waiting for another twosec setup"):
        data = data or _background(_downloaded_corpus(download_url or ARCHIVES_URL))
        log.info("Training on %d speakers; this takes a few minutes.", len(data.by_speaker()))
        (models := home() / ".models").mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=models) as draft:
            (folder := Path(draft, "model")).mkdir()
            left_out = write_model(folder, {SYSTEM_FILE: (settings, data)}, POPULATION, pool)
            final = _make_default(folder, models)
        for earlier in set(models.iterdir()) - {final}:
            shutil.rmtree(earlier, ignore_errors=True)
    return Training(str(default_link()), dict.fromkeys(BANDS, len(data.by_speaker())), POPULATION, left_out)


def _listed() -> DataDir:
    """The protocol's background, which has none of its test speakers. Paths start from the corpus's root."""
    return read_data_dir(shipped("conf", "two_second_protocol", "background"))


def _background(corpus: Path) -> DataDir:
    root, listed = corpus_root(corpus), _listed()
    present = [
        replace(utterance, source=file_source(root / utterance.source))
        for utterance in listed.utterances
        if (root / utterance.source).is_file()
    ]
    if (speakers := len({utterance.speaker for utterance in present})) < MIN_TRAINING_SPEAKERS:
        raise UserError(
            f"{corpus} has {speakers} of the background speakers, and {MIN_TRAINING_SPEAKERS} are the least; "
            "give --corpus LibriSpeech's folder, with dev-other and test-other or train-clean-100 in it. "
            "For speakers of your own, use `twosec train --network`"
        )
    check_recordings(present)
    return DataDir(present)


def _downloaded_corpus(url: str) -> Path:
    """Only the listed files are kept, for the next setup."""
    corpus, drafts = home() / ".background", home() / ".downloads"
    sources = [utterance.source for utterance in _listed().utterances]
    for part in DOWNLOADED_PARTS:
        wanted = [source for source in sources if source.startswith(f"{part}/")]
        if not all((corpus / source).is_file() for source in wanted):
            log.info("Downloading LibriSpeech's %s, about %.1f GB.", part, PARTS[part].gigabytes)
            members = {f"LibriSpeech/{source}" for source in wanted}
            download(f"{url}/{part}.tar.gz", PARTS[part].checksum, drafts, members)
            corpus.mkdir(exist_ok=True)
            shutil.rmtree(corpus / part, ignore_errors=True)
            (drafts / "LibriSpeech" / part).rename(corpus / part)
    shutil.rmtree(drafts, ignore_errors=True)
    return corpus


def _make_default(folder: Path, models: Path) -> Path:
    """The earlier default stays whole until the last step, which is one rename."""
    final, link = models / uuid.uuid4().hex, folder.with_name("link")
    link.symlink_to(final.relative_to(home()))
    folder.rename(final)
    link.replace(default_link())
    return final
