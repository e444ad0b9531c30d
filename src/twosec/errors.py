"""The errors that users see as a message, with no traceback, and phrases that messages share."""

import difflib
from collections.abc import Iterable, Mapping


class UserError(Exception):
    """Bad input or settings. The message says where, what was expected, and the remedy."""


class UnusableAudio(UserError):
    """One utterance can't be used. Tools list it with this reason and go on with the others."""


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of an "unknown name" message: the nearest known name, if any is near."""
    nearest = difflib.get_close_matches(name, list(known), n=1)
    return f"; did you mean {nearest[0]}?" if nearest else ""


def first_reasons(skipped: Mapping[str, str]) -> str:
    """The end of a "nothing can be used" message."""
    return "".join(f"\n  {key}: {reason}" for key, reason in list(skipped.items())[:5])
