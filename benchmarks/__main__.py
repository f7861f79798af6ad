"""Run the suites named on the command line, or all. Exit with status 1 if a target is missed."""

import os
import sys
import warnings
from importlib import import_module

SUITES = ["simple", "structures", "motifs", "typed_motifs", "orbits", "hidden", "theory"]
SUITES += ["null_models", "named_statistics", "hard_chains", "constraints", "fitting", "backend"]
SUITES += ["interop", "survey", "mixing", "relaxation", "coverage"]

# Run every library single-threaded. They read these variables at import time.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
warnings.filterwarnings("ignore", "too few samples")

for suite in sys.argv[1:] or SUITES:
    print(f"\n== {suite}")
    import_module(f"benchmarks.{suite}").run()

missed_targets = import_module("benchmarks.harness").missed_targets
sys.exit(f"\nMissed: {'; '.join(missed_targets)}" if missed_targets else 0)
