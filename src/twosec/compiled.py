"""Numba's compiler, with its cache wherever one can be kept."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])


def compiled(fastmath: bool = False, inline: bool = False) -> Callable[[F], F]:
    options: dict[str, Any] = {"fastmath": fastmath, "forceinline": inline, "nogil": True}

    def decorate(function: F) -> F:
        try:
            return cast(F, njit(cache=True, **options)(function))
        except RuntimeError:  # a read-only install with no writable home, as in a cluster's container
            return cast(F, njit(**options)(function))

    return decorate
