#!/usr/bin/env python3
"""Write a model folder, a store and their answers with the twosec that is installed.

The files in command/ were written by twosec 0.1.0 (commit f33c579), and must not be written again with
another. The voices are synthetic.

Example: PYTHONPATH=tests tests/released/write_command_files.py tests/released/command
"""

import contextlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from sounds import narrow, said, stereo, write

# Two parts, S-norm and rounded arrays, so that more of the format is in use.
CONF = """
--sample-frequency={rate}
--parts=mel,lpc
--features.num-ceps=12
--features.delta-order=1
--lpc.features.envelope=lpc
--backend=supervector
--model.num-gauss=4
--model.channel-rank=2
--norm.kind=s
--calibration.retrain=false
"""
QUESTIONS = [
    "list voices.twosec",
    "identify voices.twosec audio --top 0",
    "verify voices.twosec Ana audio/ana.flac",
    "verify voices.twosec Rui audio/call.flac --channel 2 --start 0.25",
    "compare audio/ana.flac audio/rui.flac --model model",
    "compare audio/ana.flac audio/call.flac --channel-b 1 --model model",
    "link audio --model model",
    "link audio --model model --threshold -1",
]


def twosec(*arguments):
    return subprocess.run(["twosec", *map(str, arguments)], stdout=subprocess.PIPE, text=True).stdout


def main(scratch):
    for speaker in range(100, 116):
        for take in range(2):
            write(scratch / f"background/{speaker}/{take}.wav", said(speaker, take, 4))
    confs = []
    for band, rate in (("wideband", 16000), ("telephone", 8000)):
        (scratch / band).write_text(CONF.format(rate=rate))
        confs += [f"--{band}-config", scratch / band]
    twosec("train", scratch / "background", "--model", "model", "--population", "synthetic voices", *confs)

    write(Path("audio/ana.flac"), said(1, 1, 2), format="FLAC")
    write(Path("audio/rui.flac"), said(0, 1, 2), format="FLAC")
    write(Path("audio/call.flac"), stereo(narrow(said(1, 2, 2)), narrow(said(2, 2, 2))), format="FLAC")
    twosec("enroll", "voices.twosec", "Ana", "audio/ana.flac", "--model", "model")
    for name, audio in (("Rui", said(0, 0, 2)), ("Zé", narrow(said(2, 0, 2))), ("Zé", narrow(said(2, 1, 2)))):
        write(Path("enrolment.wav"), audio)
        twosec("enroll", "voices.twosec", name, "enrolment.wav")
    Path("enrolment.wav").unlink()
    answers = {question: json.loads(twosec(*question.split(), "--json")) for question in QUESTIONS}
    lines = (f"{json.dumps(question)}: {json.dumps(answer)}" for question, answer in answers.items())
    Path("answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(sys.argv[1]):
        main(Path(folder))
