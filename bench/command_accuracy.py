#!/usr/bin/env python3
"""How well the twosec command's model does, through the API: known speakers, strangers, calls and TIMIT.

Example: bench/command_accuracy.py /path/to/LibriSpeech --timit /path/to/timit-sample
"""

import argparse
import itertools
import tempfile
from pathlib import Path

import twosec.cli  # keeps BLAS to one thread, before NumPy loads

# isort: split
import numpy as np

import twosec
from twosec.api.decisions import identification
from twosec.evaluation.detection import cllr, eer
from twosec.features.augment.channels import TELEPHONE_RATE, telephone_band, transcode
from twosec.features.framing import resample
from twosec.io.audio import audio_files
from twosec.io.data.utterance_audio import load_utterances
from twosec.io.datadir_reader import read_data_dir
from twosec.io.folders import shipped
from twosec.seeds import rng_for

HALVES = 50
HEADER = (
    "| Tests | Count | Cannot tell | Top-1 error | EER | Rightly named | Strangers unknown | Miss | Cllr |"
)


def as_call(audio):
    narrow = telephone_band(resample(*audio, TELEPHONE_RATE), TELEPHONE_RATE)
    return transcode(narrow, TELEPHONE_RATE, "gsm"), TELEPHONE_RATE


def protocol_set(corpus, name):
    """`name` may also be the full path of any data directory."""
    data = read_data_dir(shipped("conf", "two_second_protocol") / name, corpus)
    return [(utterance.speaker, audio) for utterance, audio in load_utterances(data.utterances, {})]


def enrolled(path, model, speech):
    store = twosec.Store(path, model)
    for speaker, pairs in itertools.groupby(speech, lambda pair: pair[0]):
        store.enroll(speaker, *(audio for _, audio in pairs), force=True)
    return store


def measure(title, store, tests):
    """A test that gets "cannot tell" counts as an error and as a miss."""
    names = [speaker.name for speaker in store.speakers()]
    answers = [store.identify(audio, top=None)[0] for _, audio in tests]
    greatest = store.model.greatest_log10_lr(candidate for answer in answers for candidate in answer.ranking)
    scores = np.full((len(names), len(tests)), -np.inf)
    for column, answer in enumerate(answers):
        for candidate in answer.ranking:
            scores[names.index(candidate.name), column] = candidate.log10_lr
    truth = np.array([names.index(speaker) for speaker, _ in tests])
    answered, is_target = np.isfinite(scores[0]), np.arange(len(names))[:, None] == truth
    trials = np.log(10) * scores[:, answered], is_target[:, answered]
    named = np.mean([answer.speaker == speaker for answer, (speaker, _) in zip(answers, tests, strict=True)])
    unknown, missed = np.mean(
        [with_strangers(answers, tests, names, greatest, draw) for draw in range(HALVES)], axis=0
    )
    figures = [
        1 - answered.mean(),
        np.mean(~answered | (scores.argmax(axis=0) != truth)),
        eer(*trials),
        named,
    ]
    cells = [f"{100 * figure:.1f}" for figure in (*figures, unknown, missed)]
    print(f"| {title} | {len(tests)} | {' | '.join(cells)} | {cllr(*trials):.2f} |", flush=True)


def with_strangers(answers, tests, names, greatest, draw):
    """With a random half enrolled: the strangers' tests that are unknown, and the others' that are missed.

    A score doesn't depend on who else is enrolled, so this is what a store of that half answers.
    """
    half, unknown, missed = set(rng_for(draw, "half").permutation(names)[: len(names) // 2]), [], []
    for answer, (speaker, _) in zip(answers, tests, strict=True):
        answer = identification(
            answer.recording,
            [candidate for candidate in answer.ranking if candidate.name in half],
            None,
            1,
            greatest,
        )
        if speaker in half:
            missed.append(answer.speaker != speaker)
        else:
            unknown.append(answer.decision == "unknown")
    return np.mean(unknown), np.mean(missed)


def timit_sets(folder):
    """As in the thesis: seven sentences enrol a speaker, and each of the other three is a test."""
    sets = [], []
    for speaker, files in itertools.groupby(audio_files(folder), lambda path: path.parent.name):
        for place, path in enumerate(files):
            sets[place >= 7].append((speaker, path))
    return sets


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("librispeech", type=Path)
    parser.add_argument("--timit", type=Path)
    parser.add_argument("--model", help="default: the one from `twosec setup`, or else the shipped one")
    parser.add_argument("--calls", action="store_true", help="also with GSM-coded enrolment and tests")
    parser.add_argument("--tests", type=Path, nargs="+", default=[], help="more data directories of tests")
    arguments = parser.parse_args()
    print(HEADER)
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as folder:
        if arguments.timit:
            speech, tests = timit_sets(arguments.timit)
            measure("TIMIT sample", enrolled(Path(folder, "timit"), arguments.model, speech), tests)
        speech, same, cross = (
            protocol_set(arguments.librispeech, name) for name in ("enroll", "test_same", "test_cross")
        )
        store = enrolled(Path(folder, "wide"), arguments.model, speech)
        measure("test_same", store, same)
        measure("test_cross", store, cross)
        for folder in arguments.tests:
            measure(folder.name, store, protocol_set(arguments.librispeech, folder.absolute()))
        if arguments.calls:
            speech, calls = (
                [(speaker, as_call(audio)) for speaker, audio in pairs] for pairs in (speech, cross)
            )
            store = enrolled(Path(folder, "calls"), arguments.model, speech)
            measure("test_cross as calls, enrolled from calls", store, calls)


if __name__ == "__main__":
    main()
