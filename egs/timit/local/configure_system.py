#!/usr/bin/env python3
"""Write OUT_DIR/system.conf: a system conf with these features, calibrated if the background is large enough.

Example: local/configure_system.py --mfcc-config conf/mfcc_kaldi.conf conf/gmm-ubm.conf data/verification \\
             exp/gmm-ubm/conf
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.conf import load_settings, read_conf
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.io.text import NOTES, write_lines
from twosec.system.expert_conf import ExpertSettings

# Calibration takes a quarter of the background, and fewer than ten speakers give too few target trials.
CALIBRATED_BACKGROUND = 40


@tool
def main(
    system_conf: Path,
    verification_dir: Path,
    out_dir: OutputDir,
    *,
    mfcc_config: Annotated[Path | None, "the features; by default the system conf's"] = None,
) -> str:
    lines = [f"--config={system_conf.absolute()}"]
    lines += [f"--mfcc-config={mfcc_config.absolute()}"] if mfcc_config else []
    notes = []
    if mfcc_config and any("features." in option.name for option in read_conf(system_conf)):
        notes.append(f"{mfcc_config.name} takes the place of the feature conf of {system_conf.name}.")
    speakers = min(len(read_data_dir(path).by_speaker()) for path in verification_dir.glob("*/background"))
    if speakers < CALIBRATED_BACKGROUND:
        lines.append("--calibration.speakers=0")
        notes.append(
            f"{system_conf.stem} is not calibrated: that takes {CALIBRATED_BACKGROUND} background speakers."
        )
    write_lines(out_dir.path / NOTES, notes)
    write_lines(out_dir.path / "system.conf", lines)
    # Not read back from the draft: that would count as an input, which is gone by the next run.
    systems = load_settings(ExpertSettings, system_conf).systems
    if speakers >= CALIBRATED_BACKGROUND and any(system.shared.calibration.speakers for system in systems):
        (out_dir.path / "calibrated").touch()
    return f"wrote {out_dir.final / 'system.conf'}"
