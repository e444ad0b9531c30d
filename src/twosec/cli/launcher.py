"""Makes a function a job launcher of utils/."""

import sys
from collections.abc import Callable
from typing import NoReturn

from twosec.cli.arguments import wants_help
from twosec.cli.exits import program_name, run_program
from twosec.jobs.request import USAGE, Request, parse_request


def launcher(launch: Callable[[Request], None]) -> NoReturn:
    if wants_help(sys.argv[1:2]):
        print(f"{(sys.modules['__main__'].__doc__ or '').strip()}\n\nUsage: {program_name()} {USAGE}")
        sys.exit(0)
    run_program(lambda: launch(parse_request(sys.argv[1:])))
