#!/usr/bin/env python3
"""How well inverse filtering recovers the synthesiser's pulses: correlation (median absolute error)."""

import argparse
import sys

import harness
import numpy as np

from twosec.corpora.voices import GROUPS
from twosec.features.glottal import MEASURES, GlottalSettings
from twosec.report.page import Table

sys.path.append(str(harness.ROOT / "tests"))
from known_pulses import found_and_true, vowels
from praat_voice import correlations


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    rows = []
    for group in GROUPS:
        voiced = list(vowels(group, 100, seed=4))
        for method in ("closed-phase", "iaif"):
            found, truth = found_and_true(voiced, GlottalSettings(method=method))
            figures = zip(correlations(found, truth), np.median(abs(found - truth), axis=0), strict=True)
            rows.append((group, method, *(f"{r:.2f} ({error:.2g})" for r, error in figures)))
    print(Table(("voices", "method", *MEASURES), rows, labels=2).as_text())


if __name__ == "__main__":
    main()
