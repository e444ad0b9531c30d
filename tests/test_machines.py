"""Installs that can't be written to."""

import shutil
import sys

from programs import ENVIRONMENT, ROOT, run


def test_compiled_loops_run_with_nowhere_to_cache(tmp_path):
    """Root may write anywhere, so files stand where the caches' folders would go."""
    shutil.copytree(ROOT / "src", tmp_path / "src", ignore=shutil.ignore_patterns("__pycache__", "*.npz"))
    for folder in list((tmp_path / "src").glob("**/")):
        (folder / "__pycache__").touch()
    (tmp_path / "home").touch()
    environment = {"PATH": ENVIRONMENT["PATH"], "HOME": f"{tmp_path}/home", "PYTHONPATH": f"{tmp_path}/src"}
    code = """
import numpy as np
from twosec.models.classifiers import nnge_loops
from twosec.models.gmm import small_loops as loops
tiles = loops.tiled(np.zeros((1, 1)), np.zeros(1))
print(loops.__file__, np.exp(loops.log_likelihoods(tiles, np.zeros((1, 3, 3), "f"))[0, :1]).round(1))
"""
    printed = run(sys.executable, "-c", code, env=environment)
    assert printed == f"{tmp_path}/src/twosec/models/gmm/small_loops.py [3.]\n"
