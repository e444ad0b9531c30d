"""Which systems a recipe runs, and where each finds its features and UBM.

Systems whose features or UBMs would be the same share them, in the folder of the first that needed them.
For the stage scripts, this writes in the experiment folder:

    systems            this run's systems, a name a line
    compared           those, with the systems of earlier runs, in the order in which to compare them
    NAME/system.conf   the system's conf, with any feature conf swapped
    NAME/paths.sh      its inputs, as shell variables; one that it doesn't need is empty
"""

import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from twosec.errors import UserError
from twosec.io.conf import Assignment, read_conf
from twosec.io.folders import shipped
from twosec.io.output.fingerprint import BOOKKEEPING, digest
from twosec.io.text import write_lines
from twosec.pipeline.system_features import GATE_FILE
from twosec.system.expert_conf import ExpertSettings, expert_confs
from twosec.system.feature_confs import RATE

FALLBACK_SYSTEMS = {"mfcc": "gmm-ubm", "nrd": "nrd", "network": "neural"}
"""Added when no chosen system would use a feature conf of that kind."""

SHARED_OUTPUTS = {
    "feats": "feats",
    "calibration_feats": "calibration_feats",
    "trial_feats": "trial_feats",
    "ubm": "ubm.npz",
}
"""The file name for each shell variable."""

VARIANT_MARK = "+"
TAKEN_NAMES = ("results", "systems", "compared")


@dataclass(frozen=True, eq=False)
class PlannedSystem:
    conf: Path
    background: Path
    feature_confs: Mapping[str, Path]
    """By kind, those that take the place of the ones that `conf` names."""
    sample_frequency: int = 0
    network: Mapping[str, str] = field(default_factory=dict)
    """The options that swap its network."""

    @property
    def name(self) -> str:
        return VARIANT_MARK.join(path.stem for path in (self.conf, *self.feature_confs.values()))

    @property
    def changes(self) -> dict[str, str]:
        changes = {f"{kind}-config": str(path.absolute()) for kind, path in self.feature_confs.items()}
        changes |= self.network
        return changes | ({RATE: str(self.sample_frequency)} if self.sample_frequency else {})

    @cached_property
    def settings(self) -> ExpertSettings:
        changes = (Assignment(name, text) for name, text in self.changes.items())
        return ExpertSettings.from_assignments([*read_conf(self.conf), *changes])

    @property
    def rate(self) -> int:
        return self.settings.systems[0].shared.sample_frequency

    @cached_property
    def digests(self) -> dict[str, str]:
        """Of what each shared output that it needs depends on, besides the recipe's data and seed."""
        settings, feats = self.settings, (str(self.background), self.settings.feature_text("background"))
        sources: dict[str, object] = {
            "feats": feats,
            "trial_feats": (settings.feature_text("enrolment"), feats if settings.names else None),
        }
        if settings.is_calibrated:
            sources["calibration_feats"] = (str(self.background), settings.feature_text("calibration"))
        if ubm_text := settings.ubm_text():
            sources["ubm"] = (feats, ubm_text)
        return {output: digest(output, source) for output, source in sources.items()}


def find_confs(listing: str, folders: Sequence[Path]) -> list[Path]:
    """Names of shipped confs, or files in any of `folders`. A lone file may have spaces in its path."""
    shipped_confs = shipped("conf", "systems")

    def find(word: str) -> Path | None:
        places = [*(folder / word for folder in folders), Path("conf/systems", f"{word}.conf")]
        places.append(shipped_confs / f"{word}.conf")
        return next((path for path in places if path.suffix == ".conf" and path.is_file()), None)

    confs = []
    for word in [listing] if find(listing) else listing.replace(",", " ").split():
        if not (conf := find(word)):
            names = " ".join(sorted(path.stem for path in shipped_confs.glob("*.conf")))
            raise UserError(f"--systems: {word} is neither a .conf file nor one of: {names}")
        confs.append(conf)
    if not confs:
        raise UserError("--systems is empty; try --systems best")
    return confs


def plan_systems(
    chosen: Sequence[tuple[Path, Path]],
    mfcc_config: Path | None,
    nrd_config: Path | None,
    sample_frequency: int,
    exp: Path,
    network: Mapping[str, str],
) -> str:
    """`chosen` has each system's conf and background. Returns the summary, with any remarks below it."""
    given = {kind: path for kind, path in (("mfcc", mfcc_config), ("nrd", nrd_config)) if path}
    systems = []
    for conf, background in chosen:
        plain = PlannedSystem(conf, background, {}, sample_frequency, network if _has_network(conf) else {})
        taken = {kind: path for kind, path in given.items() if plain.settings.takes_conf(kind)}
        systems.append(replace(plain, feature_confs=taken) if taken else plain)
    remarks = []
    for kind, path in given.items():
        if not any(kind in system.feature_confs for system in systems):
            (conf,) = find_confs(FALLBACK_SYSTEMS[kind], [])
            systems.append(PlannedSystem(conf, systems[0].background, {kind: path}, systems[0].rate))
            remarks.append(f"No chosen system would use --{kind}-config, so {systems[-1].name} is added.")
    if network and not any(system.network for system in systems):
        (conf,) = find_confs(FALLBACK_SYSTEMS["network"], [])
        systems.append(PlannedSystem(conf, chosen[-1][1], {}, sample_frequency, network))
        remarks.append(f"No chosen system would use --network, so {systems[-1].name} is added.")
    names = [system.name for system in systems]
    for name in names:
        if names.count(name) > 1 or name in TAKEN_NAMES:
            raise UserError(f"the name {name} is taken; outputs are named after the conf, so rename it")
    _write_plan(systems, exp.absolute())
    return "\n".join([", ".join(names), *remarks, *_rate_remarks(systems)])


def _has_network(conf: Path) -> bool:
    """Told from its lines and its experts', as loading its settings would fetch a network."""
    lines = list(read_conf(conf))
    experts = (path for line in lines if line.name == "experts" for path in expert_confs(line).values())
    return any(map(_has_network, experts)) or any(
        line.name.rpartition(".")[2] == "front-end" and line.text.lower() == "network" for line in lines
    )


def _rate_remarks(systems: Sequence[PlannedSystem]) -> Iterator[str]:
    for system in systems:
        for path in system.feature_confs.values():
            rates = [line.text for line in read_conf(path) if line.name == RATE]
            if rates and rates[-1] not in ("0", str(system.rate)):
                yield f"{system.name} works at {system.rate} Hz, not at the {rates[-1]} Hz of {path.name}."


def _write_plan(systems: Sequence[PlannedSystem], exp: Path) -> None:
    record_file = exp / BOOKKEEPING / "systems"
    record = json.loads(record_file.read_text()) if record_file.exists() else {"order": [], "outputs": {}}
    names, digests = [system.name for system in systems], record["outputs"]
    order = list(dict.fromkeys(record["order"] + names))
    for system in systems:  # what a changed system is about to write over can no longer be shared
        for output, file in SHARED_OUTPUTS.items():
            if digests.get(f"{system.name}/{file}") != system.digests.get(output):
                digests.pop(f"{system.name}/{file}", None)
    for system in systems:
        paths = dict.fromkeys([*SHARED_OUTPUTS, "gate"], "")
        for output, wanted in system.digests.items():
            same = [path for path, found in digests.items() if found == wanted]
            path = same[0] if same else f"{system.name}/{SHARED_OUTPUTS[output]}"
            digests[path], paths[output] = wanted, str(exp / path)
        if system.settings.names:
            paths["gate"] = f"{paths['feats']}/{GATE_FILE}"
        baseline = _variants(system.name, order)[0]
        paths["baseline"] = "" if baseline == system.name else str(exp / baseline)
        _write_system(system, exp / system.name, paths)
    # A variant is compared with the first of its kind.
    leading = [first for name in names for first in (*_variants(name, order)[:1], name)]
    write_lines(exp / "systems", names)
    write_lines(exp / "compared", dict.fromkeys(leading + order))
    record_file.parent.mkdir(exist_ok=True)
    record_file.with_suffix(".draft").write_text(json.dumps({"order": order, "outputs": digests}))
    record_file.with_suffix(".draft").replace(record_file)


def _variants(name: str, order: Sequence[str]) -> list[str]:
    """The systems of the same conf as this one: with no feature conf swapped, and then as they were run."""
    family = [other for other in order if other.partition(VARIANT_MARK)[0] == name.partition(VARIANT_MARK)[0]]
    return sorted(family, key=lambda other: VARIANT_MARK in other)


def _write_system(system: PlannedSystem, folder: Path, paths: Mapping[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    conf, header = folder / "system.conf", "# Written by every run of the recipe."
    if conf.exists() and not conf.read_text(encoding="utf-8", errors="replace").startswith(header):
        raise UserError(f"{conf} exists and this tool didn't make it; move it, or write elsewhere")
    options = {"config": str(system.conf.absolute()), **system.changes}
    write_lines(conf, [header, *(f'--{name}="{text}"' for name, text in options.items())])
    variables = {
        "dir": str(folder),
        "conf": str(conf),
        "background": str(system.background.absolute()),
        **paths,
    }
    write_lines(folder / "paths.sh", (f"{name}={shlex.quote(text)}" for name, text in variables.items()))
