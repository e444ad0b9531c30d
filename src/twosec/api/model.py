"""A model: calibrated systems for wideband and telephone speech, and the population that they were made for.

On disk it is a folder with population.txt and either system.npz, which serves both bands, or wideband.npz and
telephone.npz, of which one may be absent. If the systems use a network, it is network.onnx.
"""

import hashlib
import io
import logging
import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path, PurePath
from typing import TypeVar

import numpy as np

from twosec import __version__
from twosec.api.clips import AnyPath
from twosec.api.home import default_model_folder
from twosec.api.results import Band, Candidate
from twosec.api.screened import Screened
from twosec.api.workers import in_workers, on_threads, thread_count
from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.features.augment.channels import TELEPHONE_RATE
from twosec.features.vad.bandwidth import WIDEBAND_HZ, WIDEBAND_RATE
from twosec.io.network import NETWORK_FILE, carry_network, locate_network, read_network
from twosec.progress import progress
from twosec.system.conditioning import condition
from twosec.system.diarisation import Diariser
from twosec.system.extraction import Features
from twosec.system.front_ends.base import Speech
from twosec.system.recogniser import System

WIDEBAND: Band = "wideband"
TELEPHONE: Band = "telephone"
BANDS = (WIDEBAND, TELEPHONE)
RATES = {WIDEBAND: WIDEBAND_RATE, TELEPHONE: TELEPHONE_RATE}

SYSTEM_FILE, POPULATION_FILE = "system.npz", "population.txt"
BAND_FILES = {band: f"{band}.npz" for band in BANDS}
MODEL_FILES = (SYSTEM_FILE, *BAND_FILES.values(), NETWORK_FILE, POPULATION_FILE)

SHIPPED = Path(__file__).parents[1] / "shipped_model"
SHIPPED_ORIGIN = f"shipped with twosec {__version__}"
WITHDRAWN_CHECKSUMS = {
    "fbfd723dfd4a5faf12b7313068b0aa44227927a1260b43f53127afc19f54b45f",
    "629c1e22ae7bbc0bb93948d7e0e72793a44823503948810c872a2beced2b938b",
    "7d7d64f51c6abfe9519bc6cec599f1ae07df013e40a97b4e2f963b8d0ca9a189",
}
"""Of the model that twosec 0.1 shipped, and of each of its systems alone. It never answers again."""
WITHDRAWN_MODEL = "the model of twosec 0.1, which matched strangers who share a line, a noise or a microphone"
UNSAFE_CALIBRATION = (
    "This model's calibration never met strangers who share a line, a noise or a microphone, so they may "
    "match. Training it again with `twosec train` mends that."
)

Item = TypeVar("Item")
Result = TypeVar("Result")
Voiceprint = dict[Band, Floats]
"""A speaker's vector for each band that their speech covers."""

log = logging.getLogger("twosec")


class CalibrationWarning(UserWarning):
    """A model in use may match strangers who share a condition."""


class Model:
    """Each file is read when it is first needed."""

    def __init__(self, name: str, files: Iterable[str], read: Callable[[str], bytes], origin: str) -> None:
        self.name, self.files, self.read, self.origin = name, sorted(files), read, origin
        by_band = dict.fromkeys(BANDS, SYSTEM_FILE) if SYSTEM_FILE in self.files else BAND_FILES
        self._system_files = {band: file for band, file in by_band.items() if file in self.files}
        self.bands = list(self._system_files)
        self._systems: dict[str, System] = {}

    @staticmethod
    def load(path: "AnyPath | Model | None" = None) -> "Model":
        """A folder that `train` made, or a recipe's system.npz. By default setup's, or else the shipped."""
        if isinstance(path, Model):
            return path
        if path is None:
            folder = default_model_folder()
            return _from_folder(folder, "from twosec setup") if folder else Model.shipped()
        place = Path(path).absolute()
        model = _from_system(place) if place.is_file() else _from_folder(place, f"from {place.name}")
        if not model.is_withdrawn:
            return model
        log.warning("%s is %s. The one that twosec now ships takes its place.", place, WITHDRAWN_MODEL)
        return Model.shipped()

    @staticmethod
    def shipped() -> "Model":
        return _from_folder(SHIPPED, SHIPPED_ORIGIN)

    @cached_property
    def population(self) -> str:
        """Whom the likelihood ratios are calibrated for."""
        return " ".join(self.read(POPULATION_FILE).decode("utf-8-sig", "replace").split())

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the systems' files, one after the other. They hold the network's."""
        return hashlib.sha256(
            b"".join(map(self.read, dict.fromkeys(self._system_files.values())))
        ).hexdigest()

    @cached_property
    def title(self) -> str:
        """What answers call it."""
        if NETWORK_FILE not in self.files:
            return self.origin
        network = self._any_system().networks[0].network.rpartition(":")[2]
        return f"{self.origin}, with {PurePath(network).name}"

    @property
    def is_withdrawn(self) -> bool:
        return self.checksum in WITHDRAWN_CHECKSUMS

    @property
    def knows_conditions(self) -> bool:
        """Whether its ratios hold for strangers who share a condition."""
        return self._any_system().knows_conditions

    @property
    def caveat(self) -> str | None:
        return None if self.knows_conditions else UNSAFE_CALIBRATION

    @property
    def diariser(self) -> Diariser:
        return Diariser(self._network_system(), thread_count())

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], what: str, jobs: int | None
    ) -> Iterator[Result]:
        """Work with this model, over the cores and with a progress bar that counts `what`."""
        self._network_system()  # loaded first, so that the workers share it
        return progress(in_workers(function, items, jobs), what, len(items))

    def system(self, band: Band) -> System:
        if band not in self.bands:
            raise UserError(f"{self.name} has no system for {band} speech")
        system = self._load_system(band)
        if not system.fixed_size:
            raise UserError(
                f"{self.name}'s speaker models differ in size, as with dtw, hmm or --mode; use a recipe"
            )
        for network in system.networks if NETWORK_FILE in self.files else ():
            carry_network(f"{self.name}/{NETWORK_FILE}", network.sha256, partial(self.read, NETWORK_FILE))
        return system

    def bands_for(self, screened: Screened) -> list[Band]:
        """Those that can take this speech, the better first."""
        return [band for band in self.bands if band == TELEPHONE or screened.is_wideband]

    def checked(self, screened: Screened) -> Screened:
        if screened.recording.problem or self.bands_for(screened):
            return screened
        problem = f"its speech ends below {WIDEBAND_HZ} Hz, and this model is for wideband only"
        return Screened.refused(screened.recording, problem)

    def enroll(self, recordings: Sequence[Screened]) -> Voiceprint:
        """A system that serves both bands gives one vector, from all the recordings."""
        by_band = {
            band: [screened for screened in recordings if band in self.bands_for(screened)]
            for band in self.bands
        }
        files = {band: self._system_files[band] for band, usable in by_band.items() if usable}
        vectors = {}
        for file, band in {file: band for band, file in files.items()}.items():  # its last takes the most
            sessions = [each for screened in by_band[band] for each in self._sessions(band, screened)]
            system = self.system(band)
            vectors[file] = system.with_moments([system.raw_model(sessions)])[0]
        return {band: vectors[file] for band, file in files.items()}

    def features(self, band: Band, screened: Screened) -> Features:
        if (key := self._key(band)) not in screened.features:
            screened.features[key] = self.system(band).features(self._conditioned(band, screened))
        return screened.features[key]

    def prepare_features(self, tests: Sequence[Screened]) -> None:
        """Each usable test's `features` in its best band, side by side."""
        usable = [test for test in tests if not test.recording.problem]
        self._on_threads(self.features, [(self.bands_for(test)[0], test) for test in usable])

    def prepare_enrolment(self, recordings: Sequence[Screened]) -> None:
        """The slow part of `enroll`, side by side. It gives their `features` too."""
        work = {(self._key(band), each): (band, each) for each in recordings for band in self.bands_for(each)}
        self._on_threads(self._sessions, [*work.values()])

    def prepare_test(self, band: Band, test: Screened, alone: Voiceprint | None = None) -> bool:
        """Put vectors in place of its frames. If the system has none, and still needs the audio, False.

        `alone`, the voiceprint of just this speech, may hold those vectors already.
        """
        system, features = self.system(band), self.features(band, test)
        if system.gate or not system.has_vectors:
            return False
        if features.by_part:
            (expert,) = system.experts
            known = expert.with_prepared(features, alone[band]).prepared if alone else {}
            prepared = {
                number: known[number] if number in known else next(iter(part.backend.prepare([frames])))
                for number, (part, frames) in enumerate(zip(expert.parts, features.by_part, strict=True))
            }
            test.features[self._key(band)] = replace(features, by_part=[], prepared=prepared)
        return True

    def log10_lrs(self, band: Band, vectors: Floats, tests: Sequence[Screened]) -> Floats:
        """[speakers, tests]"""
        features = [self.features(band, test) for test in tests]
        if self.caveat:
            warnings.warn(self.caveat, CalibrationWarning, stacklevel=1)
        return np.asarray(self.system(band).score_features(vectors, features) / math.log(10))

    def greatest_log10_lr(self, candidates: Iterable[Candidate]) -> float:
        """The lowest of the bounds in the bands where these candidates were scored."""
        systems = map(self.system, {candidate.band for candidate in candidates})
        return min((system.greatest_llr for system in systems), default=math.inf) / math.log(10)

    def _sessions(self, band: Band, screened: Screened) -> list[Features]:
        if (key := self._key(band)) not in screened.sessions:
            system = self.system(band)
            screened.sessions[key] = system.extractor.of_enrolment(
                self._conditioned(band, screened), on_threads
            )
            if not system.gate:  # the first is the recording itself, just as a test has it
                screened.features[key] = screened.sessions[key][0]
        return screened.sessions[key]

    def _conditioned(self, band: Band, screened: Screened) -> Speech:
        return condition((screened.samples, screened.rate), self.system(band).settings.shared)

    def _key(self, band: Band) -> str:
        """The same in every process, and for every copy of this model."""
        return f"{self.checksum}/{self._system_files[band]}"

    def _on_threads(
        self, function: Callable[[Band, Screened], object], work: Sequence[tuple[Band, Screened]]
    ) -> None:
        for band, _ in work:  # a store's files can be read on this thread alone
            self.system(band)
            self._key(band)
        on_threads(lambda pair: function(*pair), work)

    def _network_system(self) -> System | None:
        return self.system(self.bands[0]) if NETWORK_FILE in self.files else None

    def _any_system(self) -> System:
        return next(iter(self._systems.values()), None) or self._load_system(self.bands[-1])

    def _load_system(self, band: Band) -> System:
        if (file := self._system_files[band]) not in self._systems:
            self._systems[file] = System.load(Path(self.name, file), io.BytesIO(self.read(file)))
        return self._systems[file]


def require_usable(path: Path, rate: int, is_calibrated: bool, band: Band) -> None:
    """Of a system, or of its conf."""
    if rate != RATES[band]:
        raise UserError(f"{path}: a {band} system needs --sample-frequency={RATES[band]}, not {rate}")
    if not is_calibrated:
        raise UserError(f"{path}: the system must be calibrated; set --calibration.speakers above 0")


def network_content(systems: Iterable[System], beside: Path | None = None) -> bytes:
    """Of the one network that these systems use, from the file `beside` them if it is there."""
    networks = {network.sha256: network.network for system in systems for network in system.networks}
    if len(networks) != 1:
        raise UserError(f"a model holds one network, and its systems use {len(networks)}")
    ((sha256, name),) = networks.items()
    return read_network(beside if beside and beside.is_file() else locate_network(name)[1], sha256)


def _from_folder(folder: Path, origin: str) -> Model:
    def read(file: str) -> bytes:
        if file == NETWORK_FILE:
            return network_content([model._any_system()], folder / file)
        return (folder / file).read_bytes()

    model = Model(str(folder), (file for file in MODEL_FILES if (folder / file).is_file()), read, origin)
    if not model.bands or POPULATION_FILE not in model.files:
        raise UserError(
            f"{folder} is not a model: give a folder that `twosec train` made, or a system.npz; "
            "`twosec setup` makes the default one anew"
        )
    if SYSTEM_FILE in model.files and NETWORK_FILE not in model.files:
        raise UserError(f"{folder} has lost its {NETWORK_FILE}; restore it, or make the model again")
    return model


def _from_system(path: Path) -> Model:
    def read(file: str) -> bytes:
        return network_content([system], path.with_name(file)) if file == NETWORK_FILE else contents[file]

    content = path.read_bytes()
    system = System.load(path, io.BytesIO(content))
    rate = system.settings.shared.sample_frequency
    band = WIDEBAND if rate > TELEPHONE_RATE else TELEPHONE
    require_usable(path, rate, system.is_calibrated, band)
    serves_both = band == WIDEBAND and system.settings.shared.narrowband
    contents = {
        SYSTEM_FILE if serves_both else BAND_FILES[band]: content,
        POPULATION_FILE: f"the background speakers of {path}".encode(errors="replace"),
    }
    files = [*contents, NETWORK_FILE] if system.networks else [*contents]
    return Model(str(path), files, read, f"from {path.parent.name}/{path.name}")
