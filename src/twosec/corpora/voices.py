"""Synthetic speakers: each has its own glottal pulse, pitch and vocal tract."""

from dataclasses import dataclass, replace

import numpy as np

from twosec.arrays import Floats
from twosec.corpora.phone_sounds import SOUNDS

# Median pitch in Hz, and formant frequencies relative to a man's.
GROUPS = {"m": (115.0, 1.0), "f": (205.0, 1.16), "child": (250.0, 1.3)}
FORMANTS = 24


@dataclass(frozen=True, eq=False)
class Voice:
    pitch: float
    formant_scales: Floats
    """[FORMANTS], relative to an average man's."""
    accent: Floats
    """[sounds, 4]: the speaker's own factors on each sound's three formants and noise peak."""
    damping: float
    """Formant bandwidths, relative to the average."""
    open_quotient: float
    """The share of a period in which the glottis is open."""
    opening_share: float
    """The share of the open phase in which the flow rises."""
    closure_hertz: float
    """A gentle closure weakens the harmonics above this."""
    breathiness: float

    def varied(self, rng: np.random.Generator, amount: float = 1.0) -> "Voice":
        """The same speaker on another occasion. At 1, they differ as from one sentence to the next."""

        def factor(deviation: float) -> float:
            return float(np.exp(rng.normal(0, amount * deviation)))

        return replace(
            self,
            pitch=self.pitch * factor(0.07),
            formant_scales=self.formant_scales
            * factor(0.01)
            * np.exp(rng.normal(0, amount * 0.012, FORMANTS)),
            damping=self.damping * factor(0.1),
            open_quotient=min(self.open_quotient * factor(0.06), 0.95),
            closure_hertz=self.closure_hertz * factor(0.25),
            breathiness=self.breathiness * factor(0.3),
        )


def draw_voice(group: str, rng: np.random.Generator) -> Voice:
    """A new speaker of one of GROUPS."""
    pitch, scale = GROUPS[group]
    return Voice(
        pitch=pitch * rng.lognormal(0, 0.13),
        formant_scales=scale * rng.lognormal(0, 0.035) * rng.lognormal(0, 0.025, FORMANTS),
        accent=rng.lognormal(0, 0.03, (len(SOUNDS), 4)),
        damping=rng.lognormal(0, 0.2),
        open_quotient=rng.uniform(0.45, 0.8),
        opening_share=rng.uniform(0.6, 0.85),
        closure_hertz=3000 * rng.lognormal(0, 0.4),
        breathiness=0.03 * rng.lognormal(0, 0.5),
    )
