"""Synthetic voices in VoxCeleb's layout, with a list of pairs and a table of speakers."""

import itertools
from pathlib import Path

from twosec.corpora.provenance import mark_as_synthetic
from twosec.corpora.synthetic_chapters import RATE, speak_in_room
from twosec.corpora.voices import draw_voice
from twosec.io.audio import write_audio
from twosec.io.text import write_lines
from twosec.progress import progress
from twosec.recipes.voxceleb.corpus import DEFAULT_LISTS
from twosec.seeds import rng_for

SECONDS = 4.0
BACKGROUND_VIDEOS, LISTED_VIDEOS = 2, 4
NONTARGETS_PER_FILE = 6


def write_videos(corpus: Path, background: int, listed: int, seed: int) -> None:
    """Men and women in turn. Each video has one file, and a room of its own."""
    meta, files = ["VoxCeleb1 ID\tVGGFace1 ID\tGender\tNationality\tSet"], []
    for number in progress(range(background + listed), "voices"):
        speaker, sex, is_listed = f"id{number:05d}", "mf"[number % 2], number >= background
        meta.append(f"{speaker}\tsynthetic\t{sex}\tnone\t{'test' if is_listed else 'dev'}")
        voice = draw_voice(sex, rng_for(seed, "voice", speaker))
        for video in range(LISTED_VIDEOS if is_listed else BACKGROUND_VIDEOS):
            name = f"{speaker}/video{video}/00001.wav"
            (path := corpus / "wav" / name).parent.mkdir(parents=True)
            write_audio(
                path, speak_in_room(voice, SECONDS, rng_for(seed, name), rng_for(seed, "room", name)), RATE
            )
            files += [name] * is_listed
    speakers = [files[first : first + LISTED_VIDEOS] for first in range(0, len(files), LISTED_VIDEOS)]
    lines = [
        f"1 {first} {second}" for videos in speakers for first, second in itertools.permutations(videos, 2)
    ]
    for videos in speakers:
        strangers = [name for name in files if name not in videos]
        for first in videos:
            drawn = rng_for(seed, "pairs", first).permutation(strangers)[:NONTARGETS_PER_FILE]
            lines += [f"0 {first} {second}" for second in drawn]
    write_lines(corpus / DEFAULT_LISTS[0], lines)
    write_lines(corpus / "vox1_meta.csv", meta)
    mark_as_synthetic(corpus)
