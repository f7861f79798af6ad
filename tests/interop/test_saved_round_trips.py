"""Random networks, saved and reshaped as users do, read as the same network or are an error."""

import io
from collections import Counter
from contextlib import suppress

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nx_exchangeable as nxe

KINDS = ["graph", "digraph", "bipartite"]
ENDPOINT_NAMES = [("source", "target"), ("From", "To"), (" src", " dst"), ("plant", "insect")]
NUM_TRIALS = 150


def sample_edge_list(rng, kind):
    """Return a connected network, so that every format can hold all its nodes."""
    n, m = rng.integers(6, 14), rng.integers(6, 14)
    while True:
        seed = int(rng.integers(2**31))
        G = nx.gnp_random_graph(n, 0.45, seed, directed=kind == "digraph")
        if kind == "bipartite":
            G = nx.bipartite.random_graph(n, m, 0.45, seed)
        is_unmarked_bipartite = kind != "bipartite" and nx.is_bipartite(G)
        if nx.is_connected(G.to_undirected()) and not is_unmarked_bipartite:
            break
    rows = pd.DataFrame(list(G.edges), columns=["source", "target"])
    rows = rows.map(rng.choice([int, lambda v: v + 1, lambda v: 100 + 7 * v, "node {}".format]))
    weights = [1, rng.integers(1, 9, len(rows)), rng.integers(1, 99, len(rows)) / 8]
    return rows.assign(weight=weights[rng.integers(3)]).sample(frac=1, random_state=rng)


def build_matrix(rng, rows, kind):
    if kind == "graph":
        rows = list_both_directions(rows)
    matrix = rows.pivot(index="source", columns="target", values="weight")
    if rng.random() < 0.3:
        matrix = pd.crosstab(rows.source, rows.target, rows.weight, aggfunc="sum")
    if kind == "digraph" and rng.random() < 0.7:
        nodes = matrix.index.union(matrix.columns)
        matrix = matrix.reindex(index=nodes, columns=nodes)
    matrix = matrix.fillna(0) if rng.random() < 0.85 else matrix
    return matrix.rename_axis(index=None, columns=None) if rng.random() < 0.5 else matrix


def list_both_directions(rows):
    reversed_rows = rows.rename(columns={"source": "target", "target": "source"})
    return pd.concat([rows, reversed_rows], ignore_index=True)


def reshape_as_matrix(rng, rows, kind):
    matrix = build_matrix(rng, rows, kind)
    if rng.random() < 0.15:
        matrix = matrix.sample(frac=1, axis=1, random_state=rng)
    if rng.random() < 0.15:
        matrix["Total"] = matrix.sum(axis=1)
    if rng.random() < 0.15:
        matrix.loc["Total"] = matrix.sum()
    return matrix


def reshape_as_list(rng, rows, kind):
    if rng.random() < 0.25:
        matrix = build_matrix(rng, rows, kind).rename_axis(index="source", columns=None)
        rows = matrix.reset_index().melt("source", var_name="target", value_name="weight")
    elif kind == "graph" and rng.random() < 0.3:
        rows = list_both_directions(rows)
    if rng.random() < 0.3 and isinstance(rows.source.iloc[0], str):
        rows = rows.assign(source=rows.source + " ", target=" " + rows.target.astype(str))
    if rng.random() < 0.3:
        rows = rows.assign(year=rng.integers(2000, 2020, len(rows)))
    if rng.random() < 0.15:
        total = pd.DataFrame({"source": ["Total"], "weight": [rows.weight.sum()]})
        rows = pd.concat([rows, total], ignore_index=True)
    if rng.random() < 0.3:
        rows = rows.sample(frac=1, axis=1, random_state=rng)
    source, target = ENDPOINT_NAMES[rng.integers(len(ENDPOINT_NAMES))]
    weight = rng.choice(["weight", "weight", "Weight", "count"]).item()
    return rows.rename(columns={"source": source, "target": target, "weight": weight})


def save_and_load(rng, frame, is_matrix):
    """Write and read a file, now and then with arguments that do not match."""
    has_index, has_header = rng.random() < (0.8 if is_matrix else 0.3), rng.random() < 0.8
    # Without a header, nothing would say that the columns of a matrix were shuffled.
    has_header |= (
        is_matrix and not frame.columns.drop("Total", errors="ignore").is_monotonic_increasing
    )
    dialect = [{}, {"sep": "\t"}, {"sep": ";", "decimal": ","}][rng.choice(3, p=[0.7, 0.1, 0.2])]
    text = frame.to_csv(index=has_index, header=has_header, **dialect)
    options = {key: value for key, value in dialect.items() if rng.random() < 0.8}
    if rng.random() < 0.1:
        text = "Table 1" + dialect.get("sep", ",") * (frame.shape[1] + has_index - 1) + "\n" + text
    if has_index and rng.random() < 0.7:
        options["index_col"] = 0
    if rng.random() < (0.1 if has_header else 0.7):
        options["header"] = None
    return pd.read_csv(io.StringIO(text), **options)


def compute_invariants(G, **options):
    """Return what identifies a network without its labels, which a file may lack."""
    network, graphs = nxe.parse_network(G, **options), []
    null = nxe.null_model(network, "strengths")
    cls = nx.DiGraph if null.directed else nx.Graph
    nxe.significance(network, lambda H: graphs.append(H) or 0, create_using=cls, samples=1, seed=1)
    return list_strengths(graphs[0]), nxe.motif_census(network, 3)


def list_strengths(G):
    return sorted(round(strength, 6) for _, strength in G.degree(weight="weight"))


def run_trial(kind, seed):
    """Return "same", "error", or a description of the wrong result."""
    rng = np.random.default_rng([KINDS.index(kind), seed])
    rows, is_matrix = sample_edge_list(rng, kind), rng.random() < 0.5
    cls = nx.DiGraph if kind == "digraph" else nx.Graph
    G = nx.from_pandas_edgelist(rows, edge_attr=True, create_using=cls)
    frame = (reshape_as_matrix if is_matrix else reshape_as_list)(rng, rows, kind)
    if rng.random() < 0.75:
        with suppress(pd.errors.ParserError):
            frame = save_and_load(rng, frame, is_matrix)
    options = {} if is_matrix else {"directed": kind == "digraph"}
    if kind == "bipartite" and not is_matrix:
        options["structure"] = "bipartite"
    try:
        actual = compute_invariants(frame, **options)
    except nxe.ParameterError:
        return "error"
    expected = list_strengths(G), nxe.motif_census(G, 3)
    return "same" if actual == expected else f"seed {seed}:\n{frame}"


@pytest.mark.filterwarnings("ignore:parallel edges of G differ")
@pytest.mark.parametrize("kind", KINDS)
def test_saved_network_is_never_read_as_another(kind):
    outcomes = Counter(run_trial(kind, seed) for seed in range(NUM_TRIALS))
    assert outcomes.keys() == {"same", "error"}
    assert outcomes["same"] > NUM_TRIALS / 8
