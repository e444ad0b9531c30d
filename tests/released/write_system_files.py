#!/usr/bin/env python3
"""Write systems, speaker models, a background's features and scores with the tools of a checkout.

The files in systems/ were written by twosec 0.1.0 (commit f33c579), and must not be written again with
another. The voices are synthetic. In lists, ROOT stands for the folder that the files lie in.

Example: tests/released/write_system_files.py /path/to/twosec-0.1.0 tests/released/systems
"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from scipy.signal import butter, sosfilt

from twosec.corpora.synthetic_chapters import write_chapters
from twosec.io.audio import read_audio, write_audio

AUDIO = Path(__file__).resolve().parent / "command/audio"
FEATURES = "--sample-frequency=8000 --features.num-ceps=4 --features.delta-order=1"
SUPERVECTORS = f"{FEATURES} --backend=supervector --model.guide-ceps=2 --model.channel-rank=2 --norm.kind=s"
# Only large arrays are rounded, so these have a large cohort.
ROUNDED = f"{SUPERVECTORS} --model.num-gauss=112 --augment.speaker-speeds=0.9,1.1 --calibration.speakers=0"
EXPERT = f"{SUPERVECTORS} --model.num-gauss=4 --augment.copies=1 --augment.enroll-copies=1"
CONFS = {
    "plain": "--sample-frequency=8000 --features.num-ceps=6 --features.frame-shift=100 "
    "--model.ubm.num-gauss=4 --norm.kind=zt --calibration.speakers=0",
    "fused": f"{FEATURES} --parts=a,b,c --a.backend=ivector --a.model.ubm.num-gauss=4 "
    "--a.model.ivector-dim=4 "
    "--a.model.scoring=plda --b.backend=jfa --b.model.ubm.num-gauss=4 --b.model.voice-rank=2 "
    "--b.model.channel-rank=2 --c.front-end=source --c.features.num-bands=2 --c.backend=supervector "
    "--c.model.num-gauss=2 --c.model.guide-ceps=0 --c.model.channel-rank=2 --c.model.norm-means=true "
    "--c.model.refine-means=true --norm.kind=s --calibration.test-seconds=1,2",
    "int8": f"{ROUNDED} --precision=int8",
    "compact": f"{ROUNDED} --precision=compact",
    "quiet": f"{EXPERT} --augment.handset-db=2",
    "phone": f"{EXPERT} --augment.telephone-band=true --augment.codec=alaw",
    "gated": "--experts=quiet.conf,phone.conf",
}
SPEAKERS = {
    "wav.scp": "ana AUDIO/ana.flac\ncall ROOT/call.flac\nrui AUDIO/rui.flac\n",
    "utt2spk": "ana ana\ncall call\nrui rui\n",
}


def main(steps, out, scratch):
    def run(tool, *arguments):
        subprocess.run([steps / f"{tool}.py", "--nj=1", *arguments], check=True)

    def keep(source, target):
        shutil.copytree(source, out / target, ignore=shutil.ignore_patterns(".twosec", "log"))
        for table in (out / target).rglob("*.scp"):
            table.write_text(table.read_text().replace(str(scratch), "ROOT"))

    write_chapters(scratch, 12, 0, seed=0)
    shutil.copytree("protocol/background", "background")
    out.mkdir()
    samples, rate = read_audio(AUDIO / "call.flac", channel=1)
    write_audio(
        out / "call.flac", sosfilt(butter(4, (300, 3400), "band", fs=rate, output="sos"), samples), rate
    )
    Path("speakers").mkdir()
    for name, text in SPEAKERS.items():
        Path("speakers", name).write_text(text.replace("AUDIO", str(AUDIO)).replace("ROOT", str(out)))
    for name, options in CONFS.items():
        Path(f"{name}.conf").write_text("\n".join(options.split()) + "\n")
    for name in CONFS.keys() - {"quiet", "phone"}:
        run("compute_system_feats", f"--system={name}.conf", "background", f"{name}/feats")
        run("train_system", f"--system={name}.conf", "background", f"{name}/feats", f"{name}/system.npz")
        run("enroll", f"{name}/system.npz", "speakers", f"{name}/models")
        run("score", f"{name}/system.npz", f"{name}/models", "speakers", "log", f"{name}/scores")
        if name != "plain":
            shutil.rmtree(f"{name}/feats")
        keep(name, name)
    keep("background", "background")
    shutil.copy("plain.conf", out)


if __name__ == "__main__":
    checkout, folder = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as temporary, contextlib.chdir(temporary):
        main(checkout / "steps", folder, Path(temporary).resolve())
