"""The steps of training an expert from its background features: UBMs, then back ends with their cohort."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from twosec.errors import UserError
from twosec.io.data.directory import DataDir
from twosec.io.output.fingerprint import digest
from twosec.models.backends.base import Backend, UbmBackend, find_backend
from twosec.models.background import Background
from twosec.progress import progress
from twosec.system.calibration_sessions import choose_held_out
from twosec.system.cohort import with_cohort
from twosec.system.conf import PartSettings, SystemSettings
from twosec.system.expert import Expert
from twosec.system.front_ends.base import FrontEnd
from twosec.system.storage import Arrays, flatten, rebuild, under


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """An expert's background features, less any speakers who are held out for calibration."""

    settings: SystemSettings
    data: DataDir
    backgrounds: Mapping[FrontEnd, Background]
    held_out: tuple[str, ...] = ()

    def rounds(self) -> list["TrainingSet"]:
        """The set to train on for each fold of calibration and then, with `--calibration.retrain`, all."""
        calibration = self.settings.shared.calibration
        if not calibration.speakers:
            return [self]
        folds = [replace(self, held_out=fold) for fold in choose_held_out(self.data, self.settings.shared)]
        return [*folds, *([self] if calibration.retrain else [])]

    def train_ubms(self) -> Arrays:
        """Each is named after all that it depends on, so any system that can share it finds it."""
        arrays: Arrays = {}
        for part, backend, background in self._parts("UBMs"):
            if issubclass(backend, UbmBackend):
                ubm = backend.train_ubm(part.model, background)
                arrays |= flatten(ubm, self._ubm_name(part, backend, background))
        return arrays

    def train_expert(self, ubms: Arrays) -> Expert:
        """Not yet calibrated. `ubms` are what `train_ubms` gave."""
        trained: list[tuple[Backend, Background]] = []
        for part, backend, background in self._parts("back ends"):
            if issubclass(backend, UbmBackend):
                if not under(ubms, name := self._ubm_name(part, backend, background)):
                    raise UserError("this system's UBM is not in --ubm; run steps/train_ubm.py with its conf")
                ubm = rebuild(backend.ubm_type, ubms, name)
                trained.append((backend.train_with(ubm, part.model, background), background))
            else:
                trained.append((backend.train(part.model, background), background))
        return with_cohort(self.settings, trained)

    def _parts(self, title: str) -> Iterator[tuple[PartSettings, type[Backend], Background]]:
        for number, part in enumerate(progress(self.settings.parts, title)):
            # Harsh copies keep little of a voice, and a back end that allowed for them would lose the rest.
            background = self.backgrounds[part.features].where(
                without_persons=self.held_out, last_copy=self.settings.shared.augment.copies
            )
            # Parts that err differently gain more from fusion, so each makes different random choices.
            yield part, find_backend(part.backend), replace(background, seed=background.seed + number * 1000)

    def _ubm_name(self, part: PartSettings, backend: type[UbmBackend], background: Background) -> str:
        return "ubm_" + digest(
            self.settings.feature_text("background"),
            backend.ubm_settings(part.model).as_text(),
            [utterance.id for utterance in self.data.utterances],
            self.held_out,
            background.seed,
        )
