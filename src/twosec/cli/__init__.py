"""The command line: tools, the stage runner and the twosec command."""

import os

# Work is spread over jobs, so BLAS threads would only fight for cores. This must precede NumPy's import.
os.environ.setdefault("OMP_NUM_THREADS", "1")
