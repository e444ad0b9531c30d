"""Each subcommand of `twosec` as a call of the API, an answer and an exit code."""

import json
import logging
import shlex
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import twosec
from twosec.api.clips import Clip
from twosec.api.home import default_model_folder, is_first_time
from twosec.api.model import BANDS, SHIPPED_ORIGIN, CalibrationWarning, Model
from twosec.api.results import Comparison, Enrolment
from twosec.cli import tables, wording
from twosec.errors import UserError
from twosec.io.audio import AUDIO_SUFFIXES
from twosec.io.formats.results import write_csv
from twosec.io.network import DEFAULT_NETWORK

DONE, NO_MATCH, CANNOT_TELL = 0, 1, 3
CODES = {"match": DONE, "unknown": NO_MATCH, "no match": NO_MATCH, "cannot tell": CANNOT_TELL}

log = logging.getLogger("twosec")


@dataclass(frozen=True)
class Answer:
    fields: dict[str, Any]
    lines: Iterable[str]
    code: int = DONE
    model: Model | None = None
    """The one that gave it."""
    table: tables.Table | None = None
    has_ratios: bool = True


class Remarks(logging.Handler):
    """What the API logs goes to stderr, which leaves stdout to the answer."""

    def emit(self, record: logging.LogRecord) -> None:
        print(wording.printable(f"twosec: {record.getMessage()}", sys.stderr.encoding), file=sys.stderr)


def run_command(arguments: Namespace) -> int:
    log.handlers, log.level = [Remarks()], logging.INFO
    if csv_file := vars(arguments).get("csv"):
        tables.check_writable(csv_file)
    with warnings.catch_warnings(action="ignore", category=CalibrationWarning):  # the answer says it
        answer = COMMANDS[arguments.command](arguments)
    if csv_file and answer.table:
        write_csv(csv_file, [*map(str, next(answer.table))], answer.table)
    fields, lines = answer.fields, [*answer.lines]
    if model := answer.model:
        about = {"name": model.title, "checksum": model.checksum, "caveat": model.caveat}
        fields = fields | {"model": about | fields.get("model", {}), "population": model.population}
        lines += wording.footer(model, answer.has_ratios)
    if arguments.json:
        print(json.dumps(fields, default=asdict, indent=2, allow_nan=False))
    else:
        for line in lines:
            print(wording.printable(line, sys.stdout.encoding))
    if (
        model
        and model.origin == SHIPPED_ORIGIN
        and not default_model_folder()
        and is_first_time("setup-hint")
    ):
        log.info(wording.SETUP_HINT)
    return answer.code


def enroll(arguments: Namespace) -> Answer:
    store = twosec.Store(arguments.store, arguments.model)
    options = {"replace": arguments.replace, "force": arguments.force, "jobs": arguments.nj}
    if Path(arguments.name).suffix.lower() in AUDIO_SUFFIXES:
        raise UserError(f"give a name and its audio; {arguments.name} looks like a file, not a name")
    if arguments.audio:
        if not arguments.force:
            _refuse_expanded_folder(arguments)
        return _enrolled([store.enroll(arguments.name, *_clips(arguments), **options)], store)
    if not Path(arguments.name).is_dir():
        raise UserError(f"give a name and its audio, or a folder of speakers; {arguments.name} is no folder")
    return _enrolled(store.enroll_folder(_clip(arguments, arguments.name), **options), store)


def identify(arguments: Namespace) -> Answer:
    store = twosec.Store(arguments.store, arguments.model)
    results = store.identify(
        *_clips(arguments), threshold=arguments.threshold, top=arguments.top or None, jobs=arguments.nj
    )
    code = max(CODES[result.decision] for result in results)
    table = tables.identifications(results)
    return Answer({"results": results}, wording.identifications(results), code, store.model, table)


def verify(arguments: Namespace) -> Answer:
    store = twosec.Store(arguments.store, arguments.model)
    result = store.verify(arguments.name, _clip(arguments, arguments.file), threshold=arguments.threshold)
    return _compared(result, store.model, arguments.name)


def search(arguments: Namespace) -> Answer:
    store = twosec.Store(arguments.store, arguments.model)
    result = store.search(
        arguments.name, *_clips(arguments), threshold=arguments.threshold, jobs=arguments.nj
    )
    is_found = any(finding.decision == "match" for finding in result.findings)
    code = CANNOT_TELL if result.left_out else DONE if is_found else NO_MATCH
    return Answer(vars(result), wording.search(result), code, store.model, tables.search(result))


def diarize(arguments: Namespace) -> Answer:
    model = Model.load(arguments.model)
    options = {"out": arguments.out, "format": arguments.format, "overwrite": arguments.overwrite}
    results = twosec.diarize(*_clips(arguments), model=model, jobs=arguments.nj, **options)
    code = CANNOT_TELL if any(result.problem for result in results) else DONE
    return Answer({"results": results}, wording.diarisations(results), code, model, has_ratios=False)


def compare(arguments: Namespace) -> Answer:
    model, (a, b) = (
        Model.load(arguments.model),
        (_clip(arguments, vars(arguments)[side], side) for side in "ab"),
    )
    return _compared(twosec.compare(a, b, model=model, threshold=arguments.threshold), model, "one speaker")


def link(arguments: Namespace) -> Answer:
    model = Model.load(arguments.model)
    result = twosec.link(*_clips(arguments), model=model, threshold=arguments.threshold, jobs=arguments.nj)
    code = CANNOT_TELL if result.left_out else DONE
    return Answer(vars(result), wording.linking(result), code, model, tables.linking(result))


def list_speakers(arguments: Namespace) -> Answer:
    store = twosec.Store(arguments.store)
    speakers, model = store.speakers(), store.model
    about = {
        "bands": model.bands,
        "is_shipped": model.checksum == Model.shipped().checksum,
        "is_default": model.checksum == Model.load().checksum,
    }
    lines = wording.listing(speakers, is_default=bool(about["is_default"]))
    return Answer({"speakers": speakers, "model": about}, lines, model=model)


def remove(arguments: Namespace) -> Answer:
    twosec.Store(arguments.store).remove(*arguments.names)
    return Answer({"removed": arguments.names}, (f"Removed {name}." for name in arguments.names))


def migrate(arguments: Namespace) -> Answer:
    enrolments = twosec.Store(arguments.store).migrate(arguments.new_store, arguments.model)
    return _enrolled(enrolments, twosec.Store(arguments.new_store or arguments.store))


def setup(arguments: Namespace) -> Answer:
    result = twosec.setup(
        network=arguments.network,
        corpus=arguments.corpus,
        network_conf=arguments.network_config,
        conf=arguments.config,
        download_url=arguments.download_url,
        jobs=arguments.nj,
    )
    return Answer(vars(result), wording.set_up(result))


def train(arguments: Namespace) -> Answer:
    confs = {band: conf for band in BANDS if (conf := vars(arguments)[f"{band}_config"])}
    result = twosec.train(
        _clip(arguments, arguments.folder),
        arguments.model,
        population=arguments.population,
        audio_root=arguments.audio_root,
        confs=confs,
        network=DEFAULT_NETWORK if arguments.network is True else arguments.network,
        network_conf=arguments.network_config,
        conf=arguments.config,
        jobs=arguments.nj,
        replace=arguments.replace,
    )
    return Answer(vars(result), wording.training(result))


def _clip(arguments: Namespace, path: str, side: str = "") -> Clip:
    """An option for one side, such as --start-a, wins over the common one."""
    options = ("channel", "start", "end", "voice", "speakers")
    given = [(name, vars(arguments).get(key)) for name in options for key in (name, f"{name}_{side}")]
    return Clip(path, **{name: value for name, value in given if value is not None})


def _clips(arguments: Namespace) -> list[Clip]:
    return [_clip(arguments, path) for path in arguments.audio]


def _refuse_expanded_folder(arguments: Namespace) -> None:
    """The shell makes `people/*` a list of folders, of which the first would pass for a name."""
    first, others = Path(arguments.name), [*map(Path, arguments.audio)]
    are_siblings = all(path.parent == first.parent and path != first for path in others)
    if first.is_dir() and are_siblings and any(path.is_dir() for path in others):
        meant = shlex.join(["twosec", "enroll", arguments.store, str(first.parent)])
        raise UserError(
            f"that would enrol the folders beside {first} as one person of that name; "
            f"for one speaker a subfolder, run: {meant} (or add --force)"
        )


def _enrolled(enrolments: Sequence[Enrolment], store: "twosec.Store") -> Answer:
    left_out = any(recording.problem for enrolment in enrolments for recording in enrolment.recordings)
    model = store.model if store.exists() else None
    code = CANNOT_TELL if left_out else DONE
    return Answer({"enrolments": enrolments}, wording.enrolments(enrolments), code, model)


def _compared(result: Comparison, model: Model, who: str) -> Answer:
    return Answer(vars(result), wording.comparison(result, who), CODES[result.decision], model)


COMMANDS = {
    "list": list_speakers,
    **{
        command.__name__: command
        for command in (
            enroll,
            identify,
            verify,
            search,
            compare,
            link,
            diarize,
            remove,
            migrate,
            setup,
            train,
        )
    },
}
