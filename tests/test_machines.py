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
from twosec.models.gmm import loops
print(loops.__file__, loops.exponentiate_small(np.zeros((3, 1), "f"))[0].round(1))
"""
    printed = run(sys.executable, "-c", code, env=environment)
    assert printed == f"{tmp_path}/src/twosec/models/gmm/loops.py [3.]\n"
