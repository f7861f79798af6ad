"""Provide the imports that the doctests in the docstrings and the manual assume."""

import networkx as nx
import numpy as np
import pytest

import nx_exchangeable as nxe


@pytest.fixture(autouse=True, scope="session")
def _populate_doctest_namespace(doctest_namespace):
    doctest_namespace.update(nx=nx, np=np, nxe=nxe)
