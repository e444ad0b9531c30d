"""What the examiner says of a case, and the lab's words for a ratio."""

import math
import re
from dataclasses import dataclass

from twosec.errors import UserError
from twosec.settings import Settings, option

VERBAL_SCALE = (
    "2: weak support; 10: moderate support; 100: moderately strong support; 1000: strong support; "
    "10000: very strong support; 1000000: extremely strong support"
)
NO_SUPPORT = "no support for either proposition"
SAME, DIFFERENT = "same speaker", "different speakers"

_STEP = re.compile(r"\s*(\d+(?:\.\d{1,2})?)\s*:\s*([^:]*[^:\s])\s*")


@dataclass(frozen=True)
class CaseDetails(Settings):
    case_number: str = option("", "the lab's reference")
    examiner: str = option("", "who answers for the report")
    date: str = option("", "of the report, in any form")
    same_speaker: str = option("The two recordings are of the same speaker.", "the first proposition")
    different_speaker: str = option(
        "They are of different speakers, from the population that the reference stands for.",
        "the second proposition",
    )
    verbal_scale: str = option(
        VERBAL_SCALE, "RATIO: WORDS; ... for a ratio, or its inverse, from that one up"
    )

    def check(self) -> None:
        ratios = [ratio for ratio, _ in self.steps]
        if not ratios or ratios != sorted(set(ratios)) or ratios[0] < 1:
            raise UserError("--verbal-scale needs ratios of 1 or more, in rising order")

    @property
    def steps(self) -> list[tuple[float, str]]:
        steps = []
        for text in filter(str.strip, self.verbal_scale.split(";")):
            if not (match := _STEP.fullmatch(text)):
                raise UserError(f"--verbal-scale takes steps such as `1000: strong support;`, not {text!r}")
            steps.append((float(match[1]), match[2]))
        return steps

    def verbal(self, log10_lr: float) -> str:
        if not (reached := [words for ratio, words in self.steps if rounded_ratio(log10_lr) >= ratio]):
            return NO_SUPPORT
        return f"{reached[-1]} for “{SAME if log10_lr > 0 else DIFFERENT}”"


def rounded_ratio(log10_lr: float) -> float:
    """The ratio or its inverse, whichever is over 1, rounded down to two significant digits."""
    step = 10.0 ** (math.floor(abs(log10_lr)) - 1)
    return round(math.floor(10 ** abs(log10_lr) / step + 1e-9) * step, 1)


def ratio_text(log10_lr: float, lower: float, upper: float) -> str:
    ratio, margin = rounded_ratio(log10_lr), 1e-4  # a stored ratio has six digits
    text = f"{'1/' if log10_lr < 0 and ratio > 1 else ''}{ratio:,.7g}"
    return text if lower + margin < log10_lr < upper - margin else f"{text} (the bound)"
