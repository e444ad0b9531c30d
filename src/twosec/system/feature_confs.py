"""Feature confs in a system's conf: the files that steps/compute_mfcc.py and compute_nrd.py take.

    --features.config=../mfcc_speaker.conf     a part's features; a later such line takes its place
    --features.nrd.config=../nrd.conf          the NRD of a front end that has cepstra too
    --mfcc-config=mine.conf                    takes the place of the conf of every part with cepstra
    --nrd-config=mine.conf                     the same for NRD
    --use-network=mine.onnx                    takes the place of the network of every part that has one
    --network-config=mine.conf                 describes the input of those networks, whatever they say

The conf's options stand where it is named, so `--features.` lines after that still change them.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from twosec.io.conf import Assignment, read_conf
from twosec.system.front_ends.base import FrontEnd

USE_NETWORK, NETWORK_CONFIG = "use-network", "network-config"
SWAPS = {"mfcc-config": "mfcc", "nrd-config": "nrd", USE_NETWORK: "network", NETWORK_CONFIG: "network"}
"""The kind of feature conf that each of these options swaps."""

RATE = "sample-frequency"


def expand_feature_confs(
    assignments: Sequence[Assignment], front_end: type[FrontEnd]
) -> tuple[list[Assignment], list[Assignment]]:
    """A part's assignments with each conf's in its place, and the rates that those confs ask for."""
    swapped = {
        SWAPS[given.name]: given for given in assignments if given.name in SWAPS.keys() - {USE_NETWORK}
    }
    expanded, rates = [given for given in assignments if given.name not in SWAPS], []
    for kind, option in front_end.conf_options.items():
        places = [place for place, given in enumerate(expanded) if given.name == f"features.{option}"]
        naming = swapped.get(kind) or (expanded[places[-1]] if places else None)
        if not naming:
            continue
        lines = list(read_conf(conf_path(naming)))
        rates += [line for line in lines if line.name == RATE and line.text != "0"]
        options = [
            replace(line, name=f"features.{name}")
            for line in lines
            if line.name != RATE and (name := front_end.option_for(kind, line.name))
        ]
        place = places[-1] if places else len(expanded)
        expanded[place:place] = options
        expanded = [given for given in expanded if given.name != f"features.{option}"]
    if "network" in front_end.conf_options:
        expanded += (line for given in assignments for line in _network_lines(given))
    return expanded, rates


def network_swaps(network: str | None, input_conf: Path | None) -> dict[str, str]:
    """The options that stand for a command line's --network and --network-config."""
    given = {USE_NETWORK: network, NETWORK_CONFIG: input_conf and str(input_conf.absolute())}
    return {name: text for name, text in given.items() if text}


def _network_lines(given: Assignment) -> list[Assignment]:
    meaning = {USE_NETWORK: {"network": given.text, "sha256": ""}, NETWORK_CONFIG: {"use-metadata": "false"}}
    options = meaning.get(given.name, {})
    return [replace(given, name=f"features.{name}", text=text) for name, text in options.items()]


def conf_path(naming: Assignment) -> Path:
    """As with `--config`, a path starts from the conf that names it."""
    path = (naming.line.path.resolve().parent if naming.line else Path()) / naming.text
    if not path.is_file():
        raise naming.error(f"there is no conf {path}")
    return path
