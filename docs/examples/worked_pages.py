"""Run each worked page of the manual, and save the figure that it draws."""

import doctest
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np

import nx_exchangeable as nxe

docs_directory = Path(__file__).parents[1]
output_directory = Path(sys.argv[1]) if len(sys.argv) > 1 else docs_directory / "pictures"
namespace = {"nx": nx, "np": np, "nxe": nxe}
flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

num_failures = 0
for page in sorted((docs_directory / "worked").glob("*.md")):
    num_failures += doctest.testfile(str(page), False, globs=namespace, optionflags=flags).failed
    plt.savefig(output_directory / f"{page.stem}.png", dpi=90)
sys.exit(num_failures)
