"""The base of the back ends that start from a diagonal UBM."""

from dataclasses import dataclass
from typing import Any, ClassVar

from twosec.models.backends.base import UbmBackend
from twosec.models.background import Background
from twosec.models.gmm import Gmm
from twosec.models.gmm.ubm import UbmSettings, train_ubm


@dataclass(frozen=True, eq=False)
class DiagonalUbmBackend(UbmBackend):
    """Its settings have the UBM's as their field `ubm`."""

    ubm_type: ClassVar[type] = Gmm

    @classmethod
    def ubm_settings(cls, settings: Any) -> UbmSettings:
        ubm: UbmSettings = settings.ubm
        return ubm

    @classmethod
    def train_ubm(cls, settings: Any, background: Background) -> Gmm:
        return train_ubm(background, settings.ubm)
