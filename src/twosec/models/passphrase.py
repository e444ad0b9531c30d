"""What the back ends that model one phrase ask of their enrolment."""

from collections.abc import Sequence

from twosec.arrays import Floats
from twosec.errors import UnusableAudio

# An alignment's time grows with the product of two lengths.
LONGEST_TAKE_FRAMES = 2000
# A model's size is kept as a float32, which counts exactly to 16 million.
MOST_FRAMES = 50_000


def check_takes(takes: Sequence[Floats]) -> None:
    lengths = [len(frames) for frames in takes]
    if max(lengths) > LONGEST_TAKE_FRAMES:
        raise UnusableAudio(
            f"a take has {max(lengths)} frames, and a passphrase at most {LONGEST_TAKE_FRAMES}; "
            "give each take its own recording"
        )
    if sum(lengths) > MOST_FRAMES:
        raise UnusableAudio(
            f"its takes have {sum(lengths)} frames, and at most {MOST_FRAMES} can be enrolled"
        )
