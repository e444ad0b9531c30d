"""What the back ends that model one phrase ask of their enrolment."""

from collections.abc import Sequence

from twosec.arrays import Floats
from twosec.errors import UnusableAudio

# An alignment's time grows with the product of two lengths.
LONGEST_TAKE_FRAMES = 2000


def check_takes(takes: Sequence[Floats]) -> None:
    if (longest := max(map(len, takes))) > LONGEST_TAKE_FRAMES:
        raise UnusableAudio(
            f"a take has {longest} frames, and a passphrase at most {LONGEST_TAKE_FRAMES}; "
            "give each take its own recording"
        )
