"""The command line: tools, the stage runner and the twosec command."""

import atexit
import gc
import os

# Work is spread over jobs, so BLAS threads would only fight for cores. This must precede NumPy's import.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# Imports make many objects and little garbage. Looking through them, then and at exit, is a fifth of a start.
gc.set_threshold(100_000)
atexit.register(gc.freeze)
