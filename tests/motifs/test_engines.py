"""Agreement of the three engines, and engine selection."""

import subprocess
import sys

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nx_exchangeable as nxe
from nx_exchangeable.motifs import matchers
from tests.assertions import assert_interruptible
from tests.motifs import oracle

reduced_examples = settings(max_examples=settings().max_examples // 6)


@pytest.fixture(scope="module", params=["graph-tool", "networkx"])
def matcher(request):
    if request.param == "graph-tool":
        request.getfixturevalue("gt")
    return request.param


@pytest.mark.parametrize("method_name", ["iter_mappings", "compute_census"])
def test_engine_option_calls_selected_matcher(matcher, method_name, monkeypatch):
    """Without this, the tests below could compare the native engine with itself."""
    matcher_class = matchers.NetworkXMatcher if matcher == "networkx" else matchers.GraphToolMatcher
    original, calls = getattr(matcher_class, method_name), []
    monkeypatch.setattr(
        matcher_class, method_name, lambda *args: calls.append(args) or original(*args)
    )
    if method_name == "compute_census":
        counts = nxe.motif_census(nx.complete_graph(4), 3, engine=matcher)
    else:
        counts = nxe.motif_counts(nx.complete_graph(4), "triangle", engine=matcher)
    assert counts["triangle"] == 4
    assert calls


@reduced_examples
@given(st.data(), st.sampled_from([(5, False), (3, True), (4, False), (3, False), (2, False)]))
def test_matchers_agree_with_native_engine(matcher, data, census_case):
    size, directed = census_case
    G = data.draw(oracle.generate_multigraphs(directed, max_nodes=6 if size == 5 else 8))
    census = nxe.motif_census(G, size, engine="native")
    assert nxe.motif_census(G, size, engine=matcher) == census
    assert nxe.motif_counts(G, census.keys(), induced=True, engine=matcher) == census
    patterns = [nxe.motif_graph(name) for name in [*census, *["bifan", "paw"] * directed]]
    expected = nxe.motif_counts(G, patterns, engine="native")
    assert nxe.motif_counts(G, patterns, engine=matcher) == expected


@reduced_examples
@given(
    oracle.generate_multigraphs(directed=True, max_nodes=7),
    st.sampled_from(["cycle6", "bifan", "G35", "id4740", "triangle", "120C"]),
    st.booleans(),
)
def test_matchers_agree_with_brute_force(matcher, G, name, induced):
    pattern = nxe.motif_graph(name)
    options = {"induced": induced, "engine": matcher}
    expected_count = oracle.count_copies(G, pattern, induced)
    assert nxe.motif_counts(G, pattern, **options) == {pattern: expected_count}
    expected_degrees = oracle.count_copies_by_node(G, pattern, induced)
    assert nxe.motif_degrees(G, pattern, **options) == expected_degrees


@pytest.mark.parametrize(("size", "directed"), [(4, True), (6, False)])
def test_matcher_census_matches_brute_force(matcher, size, directed):
    G = nx.gnp_random_graph(9, 0.6, seed=3, directed=directed)
    census = nxe.motif_census(G, size, engine=matcher)
    assert sum(census.values()) > 50
    assert census == {name: oracle.count_copies(G, nxe.motif_graph(name), True) for name in census}


def test_engines_ignore_self_loops_and_parallel_edges(matcher):
    G = nx.MultiGraph([(0, 1), (0, 1), (1, 2), (2, 0), (2, 2)])
    for engine in "native", matcher:
        assert nxe.motif_counts(G, "triangle", engine=engine) == {"triangle": 1}


def test_matcher_skips_automorphisms_when_count_is_zero(matcher):
    assert nxe.motif_counts(nx.path_graph(40), "star30", engine=matcher) == {"star30": 0}


def test_matcher_is_interruptible(matcher):
    assert_interruptible(lambda: nxe.motif_counts(nx.complete_graph(40), "path9", engine=matcher))


def test_native_engine_accepts_pattern_graphs():
    patterns = [nx.bull_graph(), nx.complete_bipartite_graph(7, 1), nx.complete_graph("abcdefg")]
    counts = nxe.motif_counts(nx.complete_graph(8), patterns, engine="native")
    assert list(counts.values()) == [56 * 60, 8, 8]


@pytest.mark.parametrize("induced", [False, True])
@pytest.mark.parametrize("name", ["bifan", "id4740", "star5", "wheel"])
def test_auto_engine_counts_partially_supported_patterns(name, induced):
    """Each pattern is, or resembles, one that the native engine supports only in some modes."""
    pattern = nx.wheel_graph(6) if name == "wheel" else nxe.motif_graph(name)
    G = nx.disjoint_union(nx.gnp_random_graph(7, 0.6, seed=1, directed=True), nx.DiGraph(pattern))
    copies = list(oracle.iterate_copies(G, pattern, induced))
    assert copies
    counts = nxe.motif_counts(G, {"once": pattern, "again": pattern}, induced=induced)
    assert counts == {"once": len(copies), "again": len(copies)}
    degrees = nxe.motif_degrees(G, pattern, induced=induced)
    assert degrees == {node: sum(node in nodes for nodes in copies) for node in G}


def test_motif_counts_combines_engines_in_input_order():
    counts = nxe.motif_counts(nx.complete_graph(6, nx.DiGraph), ["cycle6", "300", "edge", "bifan"])
    assert list(counts.items()) == [("cycle6", 60), ("300", 20), ("edge", 15), ("bifan", 90)]


def test_engine_rejects_unsupported_motif_or_unknown_name():
    G = nx.path_graph(600)
    with pytest.raises(nxe.ParameterError, match="cannot count 'cycle6'"):
        nxe.motif_counts(G, "cycle6", engine="native")
    with pytest.raises(nxe.ParameterError, match="cannot count 'star5' by node"):
        nxe.motif_degrees(G, "star5", induced=True, engine="native")
    with pytest.raises(nxe.ParameterError, match="at most 500 nodes"):
        nxe.motif_counts(G, "path600", engine="networkx")
    with pytest.raises(nxe.ParameterError, match="engine must be one of"):
        nxe.motif_census(G, 3, engine="igraph")


def test_only_auto_engine_falls_back_without_graph_tool():
    script = """if True:
        import sys
        sys.modules["graph_tool"] = None
        import networkx as nx, nx_exchangeable as nxe
        print(nxe.motif_counts(nx.petersen_graph(), "cycle6"), "pandas" in sys.modules)
        nxe.motif_counts(nx.petersen_graph(), "cycle6", engine="graph-tool")
    """
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "{'cycle6': 10} False\n"
    assert "ImportError: graph-tool is required" in result.stderr


@pytest.mark.parametrize(
    ("count_function", "argument"), [(nxe.motif_counts, "cycle11"), (nxe.motif_census, 7)]
)
def test_graph_tool_search_without_matches_is_interruptible(gt, count_function, argument):
    G = nx.complete_bipartite_graph(60, 60)
    assert nxe.motif_counts(nx.star_graph(60), "cycle6") == {"cycle6": 0}  # starts the subprocess
    assert_interruptible(lambda: count_function(G, argument), interrupt_delay=2)


def test_graph_tool_subprocess_matches_in_process_counts(gt, monkeypatch):
    G, name = nx.karate_club_graph(), "bowtie; node club: 'Officer', None, None, 'Mr. Hi', None"

    def compute_results(**options):
        typed_options = {"node_type": "club", **options}
        subgraph = G.subgraph(range(8, 34))
        return nxe.motif_degrees(G, name, **typed_options), nxe.motif_census(
            subgraph, 5, **typed_options
        )

    expected = compute_results(engine="graph-tool")
    monkeypatch.setattr(matchers, "_MAX_IN_PROCESS_STEPS", 0)
    monkeypatch.setattr(matchers.GraphToolMatcher, "iter_mappings", None)  # parent process only
    assert compute_results() == expected
