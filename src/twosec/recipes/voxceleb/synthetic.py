"""Synthetic voices in VoxCeleb's layout, with a list of pairs and a table of speakers."""

from pathlib import Path

from twosec.corpora.provenance import mark_as_synthetic
from twosec.corpora.synthetic_chapters import RATE, speak_in_room
from twosec.corpora.voices import draw_voice
from twosec.io.audio import write_audio
from twosec.io.text import write_lines
from twosec.progress import progress
from twosec.recipes.voxceleb.corpus import DEFAULT_LISTS
from twosec.recipes.voxceleb.pairs import draw_pairs
from twosec.seeds import rng_for

SECONDS = 4.0
BACKGROUND_VIDEOS, LISTED_VIDEOS = 2, 4
PAIRS_PER_FILE = 6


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
            files += [path] * is_listed
    write_lines(corpus / DEFAULT_LISTS[0], draw_pairs(files, PAIRS_PER_FILE, seed))
    write_lines(corpus / "vox1_meta.csv", meta)
    mark_as_synthetic(corpus)
