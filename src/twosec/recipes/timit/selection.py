"""Choosing TIMIT's speakers and sentences as the thesis does, as far as the corpus allows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from twosec.errors import UserError
from twosec.evaluation.populations import Populations
from twosec.recipes.timit.corpus import Sentence
from twosec.settings import option

TEST_SENTENCES = 3
MOST_SPARE_SPEAKERS = 120
THESIS_DIALECTS, THESIS_SEX = ("1", "2"), "m"


@dataclass(frozen=True)
class TimitSelection(Populations):
    dialects: tuple[str, ...] = option(
        ("auto",),
        "dialect regions; auto is the thesis's 1 and 2, or all if those have too few speakers",
        choices=("auto", "all", *"12345678", *(f"dr{region}" for region in "12345678")),
    )
    sex: str = option(
        "auto", "auto is the thesis's men, or all if there are too few", choices=("auto", "all", "m", "f")
    )


def choose_speakers(sentences: Sequence[Sentence], selection: TimitSelection) -> tuple[list[str], list[str]]:
    """The speakers of the largest population, and notes on how they differ from what was asked."""
    dialect_of = {sentence.speaker: sentence.dialect for sentence in sentences}
    named = tuple(dialect.removeprefix("dr") for dialect in selection.dialects)
    dialect_choices = [THESIS_DIALECTS, ("all",)] if "auto" in named else [named]
    sex_choices = [THESIS_SEX, "all"] if selection.sex == "auto" else [selection.sex]
    choices = [(dialects, sex) for sex in sex_choices for dialects in dialect_choices]
    pools = [
        [
            key
            for key, dialect in dialect_of.items()
            if {dialect, "all"} & set(dialects) and sex in (key[0], "all")
        ]
        for dialects, sex in choices
    ]
    used = next((index for index, pool in enumerate(pools) if len(pool) >= selection.largest), len(pools) - 1)
    if len(pools[used]) < 2:
        raise UserError(
            f"the corpus has {len(pools[used])} {_describe(*choices[used])}; change --sex or --dialects"
        )
    speakers = selection.groups(pools[used])[-1]
    notes = [
        f"Of the corpus's {len(dialect_of)} speakers, {len(speakers)} {_describe(*choices[used])} are used."
    ]
    if used and selection.largest < math.inf:
        few = f"only {len(pools[0])}" if pools[0] else "no"
        notes[0] += f" It has {few} {_describe(*choices[0])}."
    if too_large := [size for size in selection.wanted if size != "all" and int(size) > len(speakers)]:
        notes.append(
            f"That is too few for a population of {' or '.join(too_large)}; {len(speakers)} is used instead."
        )
    return speakers, notes


def choose_spare_speakers(sentences: Sequence[Sentence], tested: Sequence[str], seed: int) -> list[str]:
    """A UBM's speakers: others of the tested sexes, or none if half the tested ones would be more."""
    sexes = {speaker[0] for speaker in tested}
    others = {sentence.speaker for sentence in sentences if sentence.speaker[0] in sexes} - set(tested)
    if {speaker[0] for speaker in others} != sexes or len(others) < min(len(tested) / 2, MOST_SPARE_SPEAKERS):
        return []
    return Populations((str(MOST_SPARE_SPEAKERS),), seed).groups(others)[0]


def split_sentences(sentences: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """One speaker's training and test sentences. Everyone reads the two SA sentences, so they never test."""
    tests = [sentence for sentence in sentences if not sentence.name.startswith("sa")][-TEST_SENTENCES:]
    return [sentence for sentence in sentences if sentence not in tests], tests


def _describe(dialects: Sequence[str], sex: str) -> str:
    people = {"m": "men", "f": "women", "all": "men and women"}[sex]
    return f"{people} of " + (
        "all dialects" if "all" in dialects else " and ".join(f"DR{dialect}" for dialect in dialects)
    )
