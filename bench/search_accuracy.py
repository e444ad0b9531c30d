#!/usr/bin/env python3
"""How well `twosec search` finds a reader, in 40 minutes of many readers and among 200 simulated calls.

Each of dev-clean's readers who has several chapters is enrolled on 20 s of one, and sought in the others.
The long recording has three turns of 15 s of each, and turns of other readers between them. Each reader is in
ten calls, five of them shared with another voice. Every caller has a handset and noise of their own, on GSM.

Example: bench/search_accuracy.py /path/to/LibriSpeech
"""

import argparse
import itertools
import tempfile
from pathlib import Path

import harness
import numpy as np

import twosec
from twosec.api.clips import all_clips
from twosec.api.database import Database
from twosec.api.passages import Passages
from twosec.api.search import ranked, score_tests
from twosec.features.augment.channels import transcode
from twosec.features.augment.degradation import DegradationSettings, degrade
from twosec.features.framing import resample
from twosec.features.vad.spans import intersect_spans
from twosec.io.audio import audio_files, read_audio, write_audio
from twosec.seeds import rng_for

RATE, CALL_RATE = harness.RATE, 8000
CALLER = DegradationSettings(noise=("coloured", "pink", "machine"), snr=(18, 28), handset_db=4)


def chapters(reader):
    """Shortest first, each at one level."""
    joined = [
        np.concatenate([read_audio(path).samples for path in audio_files(part)]) for part in reader.iterdir()
    ]
    return sorted((0.05 * samples / samples.std() for samples in joined), key=len)


def cut(samples, start, seconds):
    """It goes round to the start, if the speech runs out."""
    return samples.take(np.arange(round(seconds * RATE)) + round(start * RATE), mode="wrap")


def write_long(path, sought, others, rng):
    """Returns the turns of the sought readers."""
    turns = [(name, cut(speech, 15 * turn, 15)) for name, speech in sought.items() for turn in range(3)]
    while sum(len(samples) for _, samples in turns) < 40 * 60 * RATE:
        turns.append(("", chapters(next(others))[-1][: 15 * RATE]))
    turns = [turns[place] for place in rng.permutation(len(turns))]
    write_audio(path, np.concatenate([samples for _, samples in turns]), RATE)
    edges = itertools.pairwise(np.cumsum([0, *(len(samples) / RATE for _, samples in turns)]))
    by_name = [(name, span) for (name, _), span in zip(turns, edges, strict=True)]
    return {name: np.array([span for other, span in by_name if other == name]) for name in sought}


def write_call(path, voices, rng, turns=4):
    """Each voice has so many turns of 2 to 5 s."""
    lengths, starts = rng.uniform(2, 5, (turns, len(voices))), rng.uniform(0, 60, len(voices))
    tracks, at = (
        np.zeros((len(voices), round((lengths.sum() + 0.5 * lengths.size + 1) * RATE)), "f"),
        RATE // 2,
    )
    for (_, side), seconds in np.ndenumerate(lengths):
        turn = cut(voices[side], starts[side], seconds)
        tracks[side, at : at + len(turn)] = turn
        starts[side], at = starts[side] + seconds, at + len(turn) + round(rng.uniform(0.1, 0.5) * RATE)
    mixed = sum(degrade(resample(track, RATE, CALL_RATE), CALL_RATE, CALLER, rng) for track in tracks)
    write_audio(path, transcode(mixed, CALL_RATE, "gsm"), CALL_RATE)


def write_calls(folder, sought, rng):
    """Returns the files of the readers who are in ten calls."""
    names = list(sought)[:26]
    callers = [[name] for name in names for _ in range(5)]
    callers += [
        [names[n], names[(n + step) % 26]] for step in (1, 2, 13) for n in range(13 if step == 13 else 26)
    ]
    callers += [[name] for name in itertools.islice(itertools.cycle(list(sought)[26:]), 200 - len(callers))]
    folder.mkdir()
    paths = [str(folder / f"{number:03}.wav") for number in range(len(callers))]
    for path, call in zip(paths, callers, strict=True):
        write_call(path, [sought[name] for name in call], rng)
    return {name: {path for path, call in zip(paths, callers, strict=True) if name in call} for name in names}


def searches(path, audio, names):
    """As `Store.search` for each name, but the audio is diarised once."""
    model = twosec.Store(path).model
    passages = [passage for clip in all_clips([audio]) for passage in Passages(clip, model)]
    for name in names:
        findings, threshold = ranked(model, [*score_tests(Database(path), model, name, passages)], None)
        yield name, findings
    print(f"{len(passages)} passages; a match needs log10 LR {threshold:+.2f}")


def judge_long(results, truth):
    rows = []
    for name, findings in results:
        shared = np.array(
            [
                [
                    np.diff(intersect_spans(np.array(found.recording.turns), turn[None])).sum()
                    for turn in truth[name]
                ]
                for found in findings
            ]
        )
        seconds = np.array([np.diff(found.recording.turns).sum() for found in findings])
        is_theirs, is_match = (
            shared.sum(axis=1) > seconds / 2,
            np.array([f.decision == "match" for f in findings]),
        )
        first = is_theirs.cumprod().astype(bool)
        rows.append(
            [
                *((shared[rows].sum(axis=0) > 5).sum() for rows in (is_match, first)),
                (is_match & ~is_theirs).sum(),
            ]
        )
    matched, first, false = np.transpose(rows)
    faultless = ((matched == 3) & (false == 0)).sum()
    print(f"40 minutes: {matched.sum()} of {3 * len(rows)} turns matched, and {false.sum()} false matches")
    print(
        f"{first.sum()} turns rank before every stranger; {faultless} of {len(rows)} searches are faultless"
    )


def judge_calls(results, truth):
    rows = []
    for name, findings in results:
        top = {found.recording.file for found in findings[:12]}
        matched = {found.recording.file for found in findings if found.decision == "match"}
        rows.append([len(top & truth[name]), len(matched & truth[name]), len(matched - truth[name])])
    in_top, matched, false = np.transpose(rows)
    print(
        f"200 calls, {len(rows)} readers: {in_top.sum()} of {10 * len(rows)} calls in the top 12, all ten for"
    )
    print(f"{(in_top == 10).sum()} readers; {matched.sum()} matched, and {false.sum()} false matches")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="LibriSpeech, with dev-clean and another part")
    parser.add_argument("--model", help="default: that of `twosec setup`, or else the shipped one")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, readers = rng_for(options.seed, "search"), sorted(options.corpus.glob("*-*/[0-9]*"))
    with tempfile.TemporaryDirectory() as name:
        store, long, calls = (Path(name, part) for part in ("store", "long.wav", "calls"))
        sought = {}
        for reader in (reader for reader in readers if reader.parent.name == "dev-clean"):
            enrolment, *rest = chapters(reader)
            if rest:
                twosec.Store(store, options.model).enroll(
                    reader.name, (enrolment[: 20 * RATE], RATE), force=True
                )
                sought[reader.name] = np.concatenate(rest)
        others = (reader for reader in readers if reader.name not in sought)
        truth = write_long(long, sought, others, rng)
        judge_long(searches(store, long, truth), truth)
        truth = write_calls(calls, sought, rng)
        judge_calls(searches(store, calls, truth), truth)


if __name__ == "__main__":
    main()
