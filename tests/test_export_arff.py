import subprocess
import sys

import numpy as np
import pytest
from scipy.io.arff import loadarff

from twosec.io.archive import ArchiveWriter, write_index


@pytest.fixture
def export(root, tmp_path):
    for name, matrix in {"mfcc": [[0.1, 2], [3, 4]], "nrd": [[0], [0.5]]}.items():
        (tmp_path / name).mkdir()
        with ArchiveWriter(tmp_path / name / "feats.npy") as writer:
            writer.add("a", np.array(matrix))
            writer.add("b", np.array(matrix) + 1)
        write_index(tmp_path / name, {tmp_path / name / "feats.npy": writer.rows})

    def run(labels, *options):
        (tmp_path / "labels").write_text(labels)
        command = [sys.executable, root / "utils/export_arff.py", *options, "labels", "mfcc", "nrd", "x.arff"]
        return subprocess.run(command, cwd=tmp_path, text=True, capture_output=True)

    return run


def test_joined_frames_are_written_exactly(export, tmp_path):
    assert "3 frames of 3, 2 classes" in export("a one\nb two\n").stdout
    rows, header = loadarff(tmp_path / "x.arff")
    assert header.names() == ["mfcc_0", "mfcc_1", "nrd_0", "class"]
    assert rows.tolist() == [(3, 4, 0.5, b"one"), (float(np.float32(1.1)), 3, 1, b"two"), (4, 5, 1.5, b"two")]


def test_unvoiced_frames_can_stay_as_missing_values(export, tmp_path):
    export("a one\n", "--measured-only=false")
    assert ",2,?,'one'" in (tmp_path / "x.arff").read_text()


def test_an_absent_utterance_is_named(export):
    assert "labels:2: c is not in" in export("a one\nc two\n").stderr
