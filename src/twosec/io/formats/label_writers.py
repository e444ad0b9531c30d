"""Turns as the text of an RTTM file, a Praat TextGrid or Audacity's labels, which `turns` reads back."""

from collections.abc import Iterator, Sequence

from twosec.io.formats.turns import Voice

LABEL_SUFFIXES = {"rttm": ".rttm", "textgrid": ".TextGrid", "audacity": ".txt"}


def speaker_label(number: int) -> str:
    return f"speaker_{number}"


def label_text(kind: str, voices: Sequence[Voice], name: str, seconds: float) -> str:
    """`kind` is one of LABEL_SUFFIXES. `name` and `seconds` are the recording's."""
    if kind == "textgrid":
        lines = list(_textgrid_lines(voices, seconds))
    elif kind == "rttm":
        lines = rttm_lines(voices, name)
    else:
        lines = [f"{start:.6f}\t{end:.6f}\t{voice.label}" for start, end, voice in _in_order(voices)]
    return "".join(f"{line}\n" for line in lines)


def rttm_lines(voices: Sequence[Voice], name: str) -> list[str]:
    """A field can hold no space, so an underscore stands for one."""
    return [
        f"SPEAKER {_field(name)} {(voice.channel or 0) + 1} {start:.3f} {end - start:.3f} "
        f"<NA> <NA> {_field(voice.label)} <NA> <NA>"
        for start, end, voice in _in_order(voices)
    ]


def _textgrid_lines(voices: Sequence[Voice], seconds: float) -> Iterator[str]:
    """A tier a voice. Praat wants the pauses as intervals too."""
    seconds = max(seconds, *(voice.spans[-1][1] for voice in voices))
    yield from ('File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {seconds}")
    yield from ("tiers? <exists>", f"size = {len(voices)}", "item []:")
    for number, voice in enumerate(voices, 1):
        label = '"{}"'.format(voice.label.replace('"', '""'))
        edges = [0, *(edge for span in voice.spans for edge in span), seconds]
        intervals = [
            (edges[place], edges[place + 1], label if place % 2 else '""')
            for place in range(len(edges) - 1)
            if edges[place] < edges[place + 1]
        ]
        yield f"    item [{number}]:"
        heading = ('class = "IntervalTier"', f"name = {label}", "xmin = 0", f"xmax = {seconds}")
        yield from (f"        {line}" for line in (*heading, f"intervals: size = {len(intervals)}"))
        for place, (start, end, text) in enumerate(intervals, 1):
            yield f"        intervals [{place}]:"
            yield from (
                f"            {line}" for line in (f"xmin = {start}", f"xmax = {end}", f"text = {text}")
            )


def _in_order(voices: Sequence[Voice]) -> list[tuple[float, float, Voice]]:
    return sorted(((*span, voice) for voice in voices for span in voice.spans), key=lambda turn: turn[:2])


def _field(text: str) -> str:
    return "_".join(text.encode(errors="replace").decode().split())
