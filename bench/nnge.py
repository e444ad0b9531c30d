#!/usr/bin/env python3
"""NNge against Weka's: train on overlapping Gaussian classes, predict a tenth as many frames, compare.

Times are CPU seconds. Ours include loading Numba; Weka's include starting Java and reading the files.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from twosec.io.formats.arff import write_arff
from twosec.models.classifiers.classifier import train_classifier
from twosec.models.classifiers.learners import ClassifierSettings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=20_000)
    parser.add_argument("--features", type=int, default=27)
    parser.add_argument("--classes", type=int, default=16)
    parser.add_argument("--weka-jar", default="/usr/share/java/weka.jar")
    args = parser.parse_args()

    rng = np.random.default_rng(0)
    labels = rng.integers(args.classes, size=args.frames + args.frames // 10)
    frames = rng.normal(0.5 * rng.normal(size=(args.classes, args.features))[labels])
    parts = {"train": slice(args.frames), "test": slice(args.frames, None)}

    start = time.process_time()
    classifier = train_classifier(frames[parts["train"]], labels[parts["train"]], ClassifierSettings())
    ours = classifier.predict(frames[parts["test"]])
    our_seconds = time.process_time() - start

    with tempfile.TemporaryDirectory() as folder:
        attributes, classes = [f"x{n}" for n in range(args.features)], list(map(str, range(args.classes)))
        for name, rows in parts.items():
            blocks = zip(frames[rows, None], map(str, labels[rows]), strict=True)
            write_arff(Path(folder, f"{name}.arff"), name, attributes, classes, blocks)
        nnge = ["weka.classifiers.rules.NNge", "-t", "train.arff", "-T", "test.arff", "-p", "0"]
        printed = subprocess.check_output(
            ["java", "-cp", Path(args.weka_jar).resolve(), *nnge], cwd=folder, text=True
        )
    # A prediction is printed as: number, index:actual, index:predicted, ...
    theirs = [int(line.split()[2].split(":")[1]) for line in printed.splitlines() if line.count(":") == 2]
    their_seconds = os.times().children_user + os.times().children_system

    print(f"twosec {our_seconds:.1f} s, Weka {their_seconds:.1f} s: {their_seconds / our_seconds:.1f} x")
    print(f"{np.count_nonzero(ours == np.array(theirs))} of {len(ours)} predictions are the same")


if __name__ == "__main__":
    main()
