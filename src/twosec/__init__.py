"""Speaker recognition from two seconds of speech.

store = twosec.Store("voices.twosec")
store.enroll("Ana", "ana.wav")
print(store.identify("call.wav")[0].speaker)
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from twosec.api.clips import Clip
    from twosec.api.diarisation import diarize
    from twosec.api.model import Model
    from twosec.api.pairs import compare, embed, link
    from twosec.api.setup import setup
    from twosec.api.store import Store
    from twosec.api.training import train
    from twosec.errors import UserError

__version__ = "0.2.0"

# Every tool imports this package, so the API is loaded only when it is asked for.
_MODULES = {
    "Clip": "api.clips",
    "Model": "api.model",
    "Store": "api.store",
    "UserError": "errors",
    "compare": "api.pairs",
    "diarize": "api.diarisation",
    "embed": "api.pairs",
    "link": "api.pairs",
    "setup": "api.setup",
    "train": "api.training",
}
__all__ = ["Clip", "Model", "Store", "UserError", "compare", "diarize", "embed", "link", "setup", "train"]


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'twosec' has no attribute {name!r}")
    return getattr(importlib.import_module(f"twosec.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
