"""A model: calibrated systems for wideband and telephone speech, and the population that they were made for.

On disk it is a folder with wideband.npz, telephone.npz (either may be absent) and population.txt.
"""

import hashlib
import io
import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from twosec.api.clips import AnyPath
from twosec.api.results import Band
from twosec.api.screened import WIDEBAND_HZ, WIDEBAND_RATE, Screened
from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.features.augment.channels import TELEPHONE_RATE
from twosec.system.conditioning import condition
from twosec.system.extraction import Features
from twosec.system.recogniser import System

WIDEBAND: Band = "wideband"
TELEPHONE: Band = "telephone"
BANDS = (WIDEBAND, TELEPHONE)
RATES = {WIDEBAND: WIDEBAND_RATE, TELEPHONE: TELEPHONE_RATE}
POPULATION_FILE = "population.txt"
SHIPPED = Path(__file__).parents[1] / "shipped_model"

Voiceprint = dict[Band, Floats]
"""A speaker's vector for each band that their speech covers."""


def file_of(band: Band) -> str:
    return f"{band}.npz"


class Model:
    """Each system is read when it is first needed."""

    def __init__(self, name: str, files: Iterable[str], read: Callable[[str], bytes]) -> None:
        self.name, self.files, self.read = name, sorted(files), read
        self.bands = [band for band in BANDS if file_of(band) in self.files]
        self._systems: dict[Band, System] = {}

    @staticmethod
    def load(path: "AnyPath | Model | None" = None) -> "Model":
        """The shipped model, a folder that `train` made, or the system.npz of a recipe."""
        if isinstance(path, Model):
            return path
        place = SHIPPED if path is None else Path(path).absolute()
        if place.is_file():
            return _single_system(place)
        files = [name for name in (*map(file_of, BANDS), POPULATION_FILE) if (place / name).is_file()]
        if len(files) < 2 or POPULATION_FILE not in files:
            raise UserError(
                f"{place} is not a model: give a folder that `twosec train` made, or a system.npz"
            )
        return Model(str(place), files, lambda name: (place / name).read_bytes())

    @cached_property
    def population(self) -> str:
        """Whom the likelihood ratios are calibrated for."""
        return " ".join(self.read(POPULATION_FILE).decode("utf-8-sig", "replace").split())

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the systems' files, one after the other."""
        return hashlib.sha256(b"".join(self.read(file_of(band)) for band in self.bands)).hexdigest()

    def system(self, band: Band) -> System:
        if band not in self.bands:
            raise UserError(f"{self.name} has no system for {band} speech")
        if band not in self._systems:
            content = io.BytesIO(self.read(file_of(band)))
            self._systems[band] = System.load(Path(self.name, file_of(band)), content)
        return self._systems[band]

    def bands_for(self, screened: Screened) -> list[Band]:
        """Those that can take this speech, the better first."""
        return [band for band in self.bands if band == TELEPHONE or screened.is_wideband]

    def checked(self, screened: Screened) -> Screened:
        if screened.recording.problem or self.bands_for(screened):
            return screened
        problem = f"its speech ends below {WIDEBAND_HZ} Hz, and this model is for wideband only"
        return Screened.refused(screened.recording, problem)

    def enroll(self, recordings: Sequence[Screened]) -> Voiceprint:
        by_band = {
            band: [screened for screened in recordings if band in self.bands_for(screened)]
            for band in self.bands
        }
        return {
            band: self.system(band).enroll((screened.samples, screened.rate) for screened in usable)
            for band, usable in by_band.items()
            if usable
        }

    def features(self, band: Band, screened: Screened) -> Features:
        system = self.system(band)
        return system.features(condition((screened.samples, screened.rate), system.settings.shared))

    def log10_lrs(self, band: Band, vectors: Floats, tests: Sequence[Features]) -> Floats:
        """[speakers, tests]"""
        return np.asarray(self.system(band).score_features(vectors, tests) / math.log(10))


def require_usable(path: Path, rate: int, is_calibrated: bool, band: Band) -> None:
    """Of a system, or of its conf."""
    if rate != RATES[band]:
        raise UserError(f"{path}: a {band} system needs --sample-frequency={RATES[band]}, not {rate}")
    if not is_calibrated:
        raise UserError(f"{path}: the system must be calibrated; set --calibration.speakers above 0")


def _single_system(path: Path) -> Model:
    system = System.load(path)
    rate = system.settings.shared.sample_frequency
    band = WIDEBAND if rate > TELEPHONE_RATE else TELEPHONE
    require_usable(path, rate, system.is_calibrated, band)
    files = {
        file_of(band): path.read_bytes(),
        POPULATION_FILE: f"the background speakers of {path}".encode(errors="replace"),
    }
    return Model(str(path), files, files.__getitem__)
