#!/usr/bin/env python3
"""DTW of every template with every test, beside librosa's: CPU time and agreement.

Both get the same frames of 26 features, and compute the Euclidean distances and the best path's cost.
"""

import sys
import time

import harness
import librosa
import numpy as np

from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.models.dtw import dtw_distances

TOLERANCE = 1e-4


def with_librosa(templates, tests):
    def distance(template, test):
        costs = librosa.sequence.dtw(template.T, test.T, weights_mul=np.array([2, 1, 1]), backtrack=False)
        return costs[-1, -1] / (len(template) + len(test) - 1)

    return np.array([[distance(template, test) for test in tests] for template in templates])


def pair_by_pair(templates, tests):
    return np.array([[dtw_distances([template], [test]).item() for test in tests] for template in templates])


def compare(templates, tests, repeats):
    distances = {}

    def timed(method):
        method(templates[:1], tests[:1])  # loads the compiled code
        began = time.process_time()
        distances[method] = method(templates, tests)
        return harness.Timing(time.process_time() - began)

    contestants = {
        "twosec": lambda: timed(dtw_distances),
        "twosec, a pair a call": lambda: timed(pair_by_pair),
        "librosa": lambda: timed(with_librosa),
    }
    timings = harness.race(contestants, repeats)
    error = np.abs(distances[dtw_distances] / distances[with_librosa] - 1).max()
    work = f"DTW, {len(templates) * len(tests)} pairs of {len(tests[0])} frames, CPU"
    harness.report(work, timings, f"distances agree within {error:.0e} of their size")
    if not error < TOLERANCE:
        sys.exit("the distances disagree")


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--frames", type=int, nargs="+", default=[50, 200], help="lengths of a phrase")
    parser.add_argument("--templates", type=int, default=12)
    parser.add_argument("--tests", type=int, default=64)
    options = parser.parse_args()
    count, settings = options.templates + options.tests, CepstraSettings(norm_means=True, delta_order=1)
    speech = harness.speech(options.audio, hours=1.1 * count * max(options.frames) / 100 / 3600)
    frames = np.vstack([compute_cepstra(samples, harness.RATE, settings) for samples in speech])
    for length in options.frames:
        takes = np.split(frames[: count * length], count)
        compare(takes[: options.templates], takes[options.templates :], options.repeats)


if __name__ == "__main__":
    main()
