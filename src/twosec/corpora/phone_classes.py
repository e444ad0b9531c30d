"""The thesis's four kinds of speech, from TIMIT's phone labels (its figure 4.5)."""

from collections.abc import Iterable
from dataclasses import dataclass

from twosec.io.data.utterance import Spans
from twosec.io.formats.ctm import Phone
from twosec.settings import Settings, option

# The thesis's list of vowels has "vh", which is no phone, where "uh" belongs.
VOWELS = frozenset("iy ih eh ey ae aa aw ay ah ao oy ow uh uw ux er ax ix axr".split())  # noqa: SIM905
VOICED = VOWELS | frozenset("b d g jh z zh v dh m n ng em en eng nx l r w y hv el".split())  # noqa: SIM905
# To the thesis, all other speech is unvoiced, stop closures and the flap included. That gives its shares of
# TIMIT's speech: 45 % vowels, 70 % voiced and 30 % unvoiced.
UNVOICED = frozenset("p t k q ch s sh f th hh ax-h bcl dcl gcl pcl tcl kcl dx".split())  # noqa: SIM905
SILENCES = frozenset({"h#", "pau", "epi"})

PARTS = {"speech": VOICED | UNVOICED, "vowels": VOWELS, "voiced": VOICED, "unvoiced": UNVOICED}


@dataclass(frozen=True)
class PhoneSelection(Settings):
    part: str = option("speech", "the phones to keep; speech is all but silence", choices=tuple(PARTS))
    min_length: float = option(32.0, "shorter phones are left out, ms", minimum=0)


def select_phones(phones: Iterable[Phone], selection: PhoneSelection) -> Spans:
    """One span a phone, so that no frame lies across two."""
    spans, taken = [], 0.0
    for start, end, label in phones:
        start = max(start, taken)
        if label in PARTS[selection.part] and 1000 * (end - start) > max(selection.min_length - 1e-3, 0):
            spans.append((start, taken := end))
    return tuple(spans)
