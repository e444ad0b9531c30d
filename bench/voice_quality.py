#!/usr/bin/env python3
"""Jitter, shimmer and HNR of Hillenbrand's vowels (--audio) beside Praat's: CPU time and agreement.

Both analyse the whole word. The figures are means over the labelled vowel, or with --whole over the word.
"""

import sys
import time

import harness
import numpy as np

from twosec.features.voice_quality import COLUMNS

sys.path.append(str(harness.ROOT / "tests"))
from praat_voice import correlations, labelled_vowels, with_praat, with_twosec


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--whole", action="store_true")
    options = parser.parse_args()
    words = list(labelled_vowels(options.audio or parser.error("--audio must be Hillenbrand's corpus")))
    if options.whole:
        words = [(samples, rate, np.array([0, len(samples) / rate])) for samples, rate, _ in words]
    figures = {}

    def timed(measure):
        measure(*words[0])  # loads the compiled code
        began = time.process_time()
        figures[measure] = np.array([measure(*word) for word in words])
        return harness.Timing(time.process_time() - began)

    contestants = {"twosec": lambda: timed(with_twosec), "Praat": lambda: timed(with_praat)}
    timings = harness.race(contestants, options.repeats)
    ours, theirs = figures[with_twosec], figures[with_praat]
    agreement = "; ".join(
        f"{name}: r = {r:.3f}, means {our_mean:.2f} and {their_mean:.2f}"
        for name, r, our_mean, their_mean in zip(
            COLUMNS, correlations(ours, theirs), ours.mean(axis=0), theirs.mean(axis=0), strict=True
        )
    )
    harness.report(f"Voice quality, {len(words)} words, CPU", timings, agreement)


if __name__ == "__main__":
    main()
