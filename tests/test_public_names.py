"""The public attributes of an ensemble are exactly the documented ones."""

import networkx as nx
import numpy as np
import pytest

import nx_exchangeable as nxe
from nx_exchangeable.ensemble import get_model

COMMON_NAMES = {"directed", "log_probability", "num_nodes", "sample", "samples", "structure"}
CLOSED_FORM_NAMES = {"entropy", "hamiltonian", "link_probability", "structural_cutoff"}
HIDDEN_VARIABLE_NAMES = {"degree_moment", "link_probability", "sample_hidden", "structural_cutoff"}


@pytest.mark.parametrize(
    ("ensemble", "extra_names"),
    [
        (nxe.GraphEnsemble(10, {2: 1}), CLOSED_FORM_NAMES),
        (nxe.BipartiteEnsemble(5, 5, {2: 1}, {2: 1}), CLOSED_FORM_NAMES),
        (nxe.SimplicialEnsemble(9, {2: 1}), CLOSED_FORM_NAMES),
        (nxe.MultiplexEnsemble(10, [{2: 1}]), {*CLOSED_FORM_NAMES, "num_layers"}),
        (nxe.HiddenVariableEnsemble(3, [1, 2, 3]), HIDDEN_VARIABLE_NAMES),
        (nxe.null_model(nx.path_graph(5)), {"keep"}),
    ],
)
def test_ensemble_exposes_only_documented_names(ensemble, extra_names):
    assert {
        name for name in dir(ensemble) if not name.startswith("_")
    } == COMMON_NAMES | extra_names


def test_sample_network_given_rejects_non_graphical_degrees():
    model = get_model(nxe.GraphEnsemble(100, {1: 1}))
    with pytest.raises(nxe.UnfeasibleError, match="400"):
        model.sample_network_given([np.full((1, 100), 400)], np.random.default_rng(1))
