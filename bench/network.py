#!/usr/bin/env python3
"""A pretrained network alone, beside each step that twosec adds to it: identification error % / EER %.

MODEL is a folder from `twosec setup`. Each SET is a protocol, whose test_cross* sets are scored, or a folder
with enroll/SPEAKER/* and test/SPEAKER/*. "Alone" is the network as its makers use it: the cosine between
whole recordings, with enrolment joined and brought to the test's rate.

Example: bench/network.py --corpus /path/to/LibriSpeech ~/.local/share/twosec/model conf/two_second_protocol
"""

import argparse
import functools
from dataclasses import replace
from pathlib import Path

import twosec.cli  # noqa: F401  (keeps BLAS to one thread, before NumPy loads)

# isort: split
import numpy as np

from twosec.api.model import SHIPPED
from twosec.evaluation.detection import eer
from twosec.features.framing import resample
from twosec.io.audio import audio_files, read_audio
from twosec.io.data.utterance_audio import load_utterances
from twosec.io.datadir_reader import read_data_dir
from twosec.models.subspace.vector_scoring import unit_length
from twosec.system.conditioning import condition
from twosec.system.extraction import IS_COPY
from twosec.system.front_ends.base import Speech
from twosec.system.recogniser import System

STEPS = ("Alone", "Windows", "Back end", "With copies", "Both, calibrated", "With NRD")
NRD_SHARE = 0.2


def labelled_sets(folder, corpus):
    """The name, enrolment and tests of each set, as (speaker, audio) pairs."""

    def read(path):
        if not (path / "wav.scp").exists():
            return [(file.parent.name, read_audio(file)) for file in audio_files(path)]
        loaded = load_utterances(read_data_dir(path, corpus).utterances, {})
        return [(utterance.speaker, audio) for utterance, audio in loaded]

    enrolment = read(folder / "enroll")
    for path in sorted(folder.glob("test_cross*")) or [folder / "test"]:
        yield (folder if path.name == "test" else path).name, enrolment, (tests := read(path))
        if path.name == "test_cross":
            yield (
                "test_cross, 1 s",
                enrolment,
                [(who, (samples[:rate], rate)) for who, (samples, rate) in tests],
            )


class Enrolled:
    """Some speakers, enrolled once for all their test sets."""

    def __init__(self, system, enrolment):
        self.system, self.names = system, sorted({speaker for speaker, _ in enrolment})
        self.recordings = [[audio for speaker, audio in enrolment if speaker == name] for name in self.names]
        self.sessions = [self.features(system, recordings) for recordings in self.recordings]
        self.whole = replace(system.networks[0], window_seconds=0)
        self.joined = functools.cache(self._joined)

    @staticmethod
    def features(system, recordings):
        conditioned = (condition(audio, system.settings.shared) for audio in recordings)
        return [features for speech in conditioned for features in system.extractor.of_enrolment(speech)]

    def embed(self, samples, rate):
        return unit_length(self.whole.compute(Speech(samples, rate))[0])

    def _joined(self, rate):
        joined = (np.hstack([resample(*audio, rate) for audio in each]) for each in self.recordings)
        return np.array([self.embed(samples, rate) for samples in joined])

    def steps(self, tests):
        """[models, tests] for each of STEPS. NRD is left out of narrowband sets."""
        (expert,), rate = self.system.experts, tests[0][1]
        alone = self.joined(rate) @ np.array([self.embed(*audio) for audio in tests]).T
        features = [self.system.features(condition(audio, expert.settings.shared)) for audio in tests]
        models = expert.with_moments([*map(expert.raw_model, self.sessions)])
        recorded = ([each for each in sessions if IS_COPY not in each.measures] for sessions in self.sessions)
        windows = (
            np.array([*map(mean_window, recorded)]) @ np.array([mean_window([test]) for test in features]).T
        )
        by_part = expert.pool_scores(models, features).scores
        steps = [alone, windows, *by_part, expert.score_features(models, features)]
        if rate < expert.settings.shared.sample_frequency:
            return steps
        network, nrd = (
            scores / scores.std() for scores in (np.mean(by_part, axis=0), self.nrd_scores(tests))
        )
        return [*steps, (1 - NRD_SHARE) * network + NRD_SHARE * nrd]

    def nrd_scores(self, tests):
        """Those of the shipped model's part for pitch and NRD."""
        system = System.load(SHIPPED / "wideband.npz")
        number, shared = system.settings.shared.parts.index("source"), system.settings.shared
        front_end, backend = system.settings.parts[number].features, system.parts[number].backend

        def frames(recordings):
            return [front_end.compute(condition(audio, shared)) for audio in recordings]

        models = np.array([backend.enroll(frames(recordings)) for recordings in self.recordings])
        return backend.score(models, backend.prepare(frames(tests)))


def mean_window(recordings):
    return unit_length(unit_length(np.vstack([features.by_part[0] for features in recordings])).mean(axis=0))


def figures(scores, is_target):
    error = np.mean(scores.argmax(axis=0) != is_target.argmax(axis=0))
    return f"{100 * error:.1f} / {100 * eer(scores, is_target):.2f}"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--corpus", type=Path, help="where a protocol's relative paths start")
    arguments = parser.parse_args()
    system = System.load(arguments.model / "system.npz")
    print(f"| Set | {' | '.join(STEPS)} |\n{'|---' * (1 + len(STEPS))}|")
    for folder in arguments.sets:
        enrolled = None
        for name, enrolment, tests in labelled_sets(folder, arguments.corpus):
            enrolled, (speakers, audio) = enrolled or Enrolled(system, enrolment), zip(*tests, strict=True)
            is_target = np.equal.outer(enrolled.names, speakers)
            cells = (figures(scores, is_target) for scores in enrolled.steps(audio))
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
