"""Each subcommand of `twosec` as a call of the API, an answer and an exit code."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import twosec
from twosec.api.clips import Clip
from twosec.api.model import BANDS, Model
from twosec.api.results import Comparison, Enrolment
from twosec.cli import wording
from twosec.errors import UserError
from twosec.io.audio import AUDIO_SUFFIXES

DONE, NO_MATCH, CANNOT_TELL = 0, 1, 3
CODES = {"match": DONE, "unknown": NO_MATCH, "no match": NO_MATCH, "cannot tell": CANNOT_TELL}


@dataclass(frozen=True)
class Answer:
    fields: dict[str, Any]
    lines: Iterable[str]
    code: int = DONE


def run_command(arguments: Namespace) -> int:
    answer = COMMANDS[arguments.command](arguments)
    if arguments.json:
        print(json.dumps(answer.fields, default=asdict, indent=2, allow_nan=False))
    else:
        for line in answer.lines:
            print(wording.printable(line, sys.stdout.encoding))
    return answer.code


def enroll(arguments: Namespace) -> Answer:
    store = twosec.Store(arguments.store, arguments.model)
    if Path(arguments.name).suffix.lower() in AUDIO_SUFFIXES:
        raise UserError(f"give a name and its audio; {arguments.name} looks like a file, not a name")
    if arguments.audio:
        return _enrolled([store.enroll(arguments.name, *_clips(arguments), replace=arguments.replace)])
    if not Path(arguments.name).is_dir():
        raise UserError(f"give a name and its audio, or a folder of speakers; {arguments.name} is no folder")
    return _enrolled(store.enroll_folder(_clip(arguments, arguments.name), replace=arguments.replace))


def identify(arguments: Namespace) -> Answer:
    store = twosec.Store(arguments.store, arguments.model)
    results = store.identify(*_clips(arguments), threshold=arguments.threshold, top=arguments.top or None)
    fields = {"results": results, "population": store.model.population}
    lines = wording.identifications(results, store.model.population)
    return Answer(fields, lines, max(CODES[result.decision] for result in results))


def verify(arguments: Namespace) -> Answer:
    store = twosec.Store(arguments.store, arguments.model)
    result = store.verify(arguments.name, _clip(arguments, arguments.file), threshold=arguments.threshold)
    return _compared(result, store.model, arguments.name)


def compare(arguments: Namespace) -> Answer:
    model, (a, b) = (
        Model.load(arguments.model),
        (_clip(arguments, vars(arguments)[side], side) for side in "ab"),
    )
    return _compared(twosec.compare(a, b, model=model, threshold=arguments.threshold), model, "one speaker")


def link(arguments: Namespace) -> Answer:
    result = twosec.link(*_clips(arguments), model=arguments.model, threshold=arguments.threshold)
    return Answer(vars(result), wording.linking(result), CANNOT_TELL if result.left_out else DONE)


def list_speakers(arguments: Namespace) -> Answer:
    store = twosec.Store(arguments.store)
    speakers, model = store.speakers(), store.model
    is_shipped = model.checksum == Model.load().checksum
    about = {"checksum": model.checksum, "bands": model.bands, "is_shipped": is_shipped}
    fields = {"speakers": speakers, "model": about, "population": model.population}
    return Answer(fields, wording.listing(speakers, model, is_shipped))


def remove(arguments: Namespace) -> Answer:
    twosec.Store(arguments.store).remove(*arguments.names)
    return Answer({"removed": arguments.names}, (f"Removed {name}." for name in arguments.names))


def migrate(arguments: Namespace) -> Answer:
    return _enrolled(twosec.Store(arguments.store).migrate(arguments.new_store, arguments.model))


def train(arguments: Namespace) -> Answer:
    confs = {band: conf for band in BANDS if (conf := vars(arguments)[f"{band}_config"])}
    result = twosec.train(
        _clip(arguments, arguments.folder),
        arguments.model,
        population=arguments.population,
        audio_root=arguments.audio_root,
        confs=confs,
        jobs=arguments.nj,
        replace=arguments.replace,
    )
    return Answer(vars(result), wording.training(result))


def _clip(arguments: Namespace, path: str, side: str = "") -> Clip:
    """An option for one side, such as --start-a, wins over the common one."""
    options = ("channel", "start", "end")
    given = [(name, vars(arguments).get(key)) for name in options for key in (name, f"{name}_{side}")]
    return Clip(path, **{name: value for name, value in given if value is not None})


def _clips(arguments: Namespace) -> list[Clip]:
    return [_clip(arguments, path) for path in arguments.audio]


def _enrolled(enrolments: Sequence[Enrolment]) -> Answer:
    left_out = any(recording.problem for enrolment in enrolments for recording in enrolment.recordings)
    return Answer(
        {"enrolments": enrolments}, wording.enrolments(enrolments), CANNOT_TELL if left_out else DONE
    )


def _compared(result: Comparison, model: Model, who: str) -> Answer:
    fields = vars(result) | {"population": model.population}
    return Answer(fields, wording.comparison(result, who, model.population), CODES[result.decision])


COMMANDS = {
    "list": list_speakers,
    **{
        command.__name__: command
        for command in (enroll, identify, verify, compare, link, remove, migrate, train)
    },
}
