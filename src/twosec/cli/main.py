"""The `twosec` command: its subcommands and their options."""

import argparse
import re
import shlex
from pathlib import Path

from twosec import __version__
from twosec.cli.exits import run_program
from twosec.cli.recipe_layout import lay_out_recipe, recipe_names

ERROR = 2
EXIT_CODES = (
    "Exit codes: 0 done or match, 1 unknown or no match, 2 error, 3 cannot tell or a recording left out."
)
CHANNELS = {"a": 1, "left": 1, "b": 2, "right": 2}


def main() -> None:
    run_program(lambda: _run(_parse_arguments()), "twosec", ERROR)


def _parse_arguments() -> argparse.Namespace:
    parser = build_parser()
    arguments, unparsed = parser.parse_known_args()
    # argparse closes a list of files at the first option, and leaves over those that follow it.
    if unparsed and ("audio" not in arguments or any(word.startswith("-") for word in unparsed)):
        parser.error(f"unrecognized arguments: {' '.join(unparsed)}")
    if unparsed:
        arguments.audio += unparsed
    return arguments


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="twosec", description="Speaker recognition from two seconds of speech.", epilog=EXIT_CODES
    )
    parser.add_argument("--version", action="version", version=f"twosec {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, about: str, *shared: str, usage: str | None = None) -> argparse.ArgumentParser:
        description = f"{about[0].upper()}{about[1:]}."
        subparser = commands.add_parser(
            name, help=about, description=description, usage=usage, epilog=EXIT_CODES
        )
        _add_shared(subparser, shared)
        return subparser

    enroll = command(
        "enroll",
        "add a speaker's recordings to a store, or a folder with one subfolder a speaker",
        *("store", "span", "voice", "model", "jobs", "json"),
        usage="twosec enroll [options] STORE NAME AUDIO...\n       twosec enroll [options] STORE FOLDER",
    )
    enroll.add_argument("name", metavar="NAME | FOLDER")
    enroll.add_argument(
        "audio", metavar="AUDIO", nargs="*", default=[], help="files or folders; 10 s or more is best"
    )
    enroll.add_argument("--replace", action="store_true", help="forget the speaker's earlier recordings")
    enroll.add_argument(
        "--force", action="store_true", help="also take another person's voice, or one that has another name"
    )

    answering = ("span", "voice", "threshold", "model", "json")
    identify = command(
        "identify", "name each voice of each recording, or say unknown", "store", "csv", "jobs", *answering
    )
    identify.add_argument("audio", metavar="AUDIO", nargs="+", help="files or folders")
    identify.add_argument(
        "--top", metavar="N", type=int, default=5, help="ranks to show; 0 for all (default 5)"
    )

    verify = command("verify", "say whether and where an enrolled speaker speaks", "store", *answering)
    verify.add_argument("name", metavar="NAME")
    verify.add_argument("file", metavar="AUDIO")

    about = "find where an enrolled speaker may speak, in long or many recordings"
    search = command("search", about, "store", "span", "threshold", "model", "csv", "jobs", "json")
    search.add_argument("name", metavar="NAME")
    search.add_argument("audio", metavar="AUDIO", nargs="+", help="files or folders")

    compare = command("compare", "say whether two recordings are of one speaker", *answering)
    for side in "ab":
        compare.add_argument(side, metavar=side.upper(), help="an audio file")
        _add_span(compare, f"-{side}", f", in {side.upper()} alone")
        _add_voice(compare, f"-{side}", f", in {side.upper()} alone")

    link = command("link", "group the voices of recordings by speaker", "csv", "jobs", *answering)
    link.add_argument("audio", metavar="FOLDER", nargs="+", help="folders or files")

    _add_diarize(command("diarize", "find who speaks when", "span", "model", "jobs", "json"))

    command("list", "show who is enrolled", "store", "json")
    remove = command("remove", "erase speakers from a store", "store", "json")
    remove.add_argument("names", metavar="NAME", nargs="+")

    migrate = command("migrate", "enrol a store's speakers again, with another model", "store", "json")
    migrate.add_argument("new_store", metavar="NEW_STORE", nargs="?", help="leaves STORE as it is")
    migrate.add_argument("--model", help="default: that of `twosec setup`, or else the shipped one")

    _add_setup(command("setup", "get a pretrained network, and make a better default model with it", "json"))
    _add_training(command("train", "train a model on speakers of your own", "span", "json"))
    recipe = command("recipe", "lay out a recipe in a folder of its own")
    recipe.add_argument("name", metavar="NAME", help=", ".join(recipe_names()))
    recipe.add_argument("folder", metavar="DIR", type=Path, help="a new or empty folder")
    return parser


def _add_shared(parser: argparse.ArgumentParser, wanted: tuple[str, ...]) -> None:
    if "store" in wanted:
        parser.add_argument(
            "store", metavar="STORE", help="the private file of voiceprints and enrolled speech"
        )
    if "span" in wanted:
        _add_span(parser)
    if "voice" in wanted:
        _add_voice(parser)
    if "csv" in wanted:
        parser.add_argument("--csv", metavar="FILE", type=Path, help="also write the answer as a table")
    if "threshold" in wanted:
        about = "least log10 likelihood ratio of a match; the answer states the default"
        parser.add_argument("--threshold", metavar="X", type=float, help=about)
    if "model" in wanted:
        parser.add_argument("--model", help="one that `twosec train` made; a store remembers its own")
    if "jobs" in wanted:
        parser.add_argument("--nj", metavar="N", type=int, help="jobs (default: one a core)")
    if "json" in wanted:
        parser.add_argument("--json", action="store_true", help="print one JSON object")


def _add_span(parser: argparse.ArgumentParser, suffix: str = "", remark: str = "") -> None:
    parser.add_argument(
        f"--channel{suffix}", metavar="N", type=channel, help=f"1, 2, ..., left or right{remark}"
    )
    for edge in ("start", "end"):
        parser.add_argument(
            f"--{edge}{suffix}", metavar="TIME", type=time, help=f"seconds or [h:]m:s{remark}"
        )


def _add_voice(parser: argparse.ArgumentParser, suffix: str = "", remark: str = "") -> None:
    parser.add_argument(f"--voice{suffix}", metavar="N", type=int, help=f"only this one of several{remark}")
    _add_speakers(parser, suffix, remark)


def _add_speakers(parser: argparse.ArgumentParser, suffix: str = "", remark: str = "") -> None:
    about = f"how many people speak{remark} (default: found from the audio)"
    parser.add_argument(f"--speakers{suffix}", metavar="N", type=int, help=about)


def _add_diarize(diarize: argparse.ArgumentParser) -> None:
    diarize.add_argument("audio", metavar="AUDIO", nargs="+", help="files or folders")
    _add_speakers(diarize)
    diarize.add_argument(
        "--out", metavar="DIR", help="write DIR/STEM.rttm for each; beside the audio, answers use it"
    )
    diarize.add_argument("--format", default="rttm", help="rttm, textgrid or audacity (default %(default)s)")
    diarize.add_argument("--overwrite", action="store_true", help="replace label files that hold other turns")


def _add_setup(setup: argparse.ArgumentParser) -> None:
    setup.add_argument(
        "--network", metavar="FILE|ID", help="an ONNX file or a hub id (default: download CAM++)"
    )
    setup.add_argument(
        "--corpus", metavar="DIR", help="LibriSpeech's folder (default: download under 700 MB of it)"
    )
    setup.add_argument("--download-url", metavar="URL", help="a mirror's folder of LibriSpeech's archives")
    _add_network_training(setup)


def _add_network_training(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--network-config",
        metavar="CONF",
        help="the input of a network with no metadata: conf/fbank_wespeaker.conf",
    )
    parser.add_argument("--config", metavar="CONF", help="in place of conf/systems/neural.conf")
    _add_shared(parser, ("jobs",))


def _add_training(train: argparse.ArgumentParser) -> None:
    train.add_argument("folder", metavar="FOLDER", help="one subfolder a speaker, or a Kaldi data directory")
    train.add_argument(
        "--model", "--out", default="twosec-model", help="the folder to write (default %(default)s)"
    )
    train.add_argument("--population", metavar="TEXT", help="who these speakers are; every answer repeats it")
    train.add_argument("--audio-root", metavar="DIR", help="where a data directory's relative paths start")
    for band in ("wideband", "telephone"):
        train.add_argument(f"--{band}-config", metavar="CONF", help=f"in place of conf/command/{band}.conf")
    train.add_argument(
        "--network",
        metavar="FILE|ID",
        nargs="?",
        const=True,
        help="build on this ONNX network; alone, on CAM++",
    )
    _add_network_training(train)
    train.add_argument("--replace", action="store_true", help="write over a model that is there")


def channel(text: str) -> int:
    return CHANNELS.get(text.lower()) or int(text)


def time(text: str) -> float:
    if not re.fullmatch(r"(\d+:){0,2}(\d+\.?\d*|\.\d+)", text):
        raise ValueError(text)
    return float(sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":")))))


def _run(arguments: argparse.Namespace) -> int:
    if arguments.command == "recipe":
        lay_out_recipe(arguments.name, arguments.folder)
        print(f"Run it with {shlex.quote(str(arguments.folder / 'run.sh'))}; --help lists its options.")
        return 0
    from twosec.cli.commands import run_command  # with NumPy, which --help can do without

    return run_command(arguments)
