import networkx as nx
import numpy as np
import pytest

import nx_exchangeable as nxe

figure = pytest.importorskip("matplotlib.figure")
HIDDEN = [nxe.HiddenVariableEnsemble(n, nxe.hidden_power_law(3.5, 2)) for n in (300, 100)]


@pytest.fixture
def ax():
    return figure.Figure().subplots()


def test_plot_draws_exact_lines_at_any_size(ax):
    huge = nxe.HiddenVariableEnsemble(10**12, nxe.hidden_power_law(3.5, 2))
    nxe.plot_fluctuations([*HIDDEN, huge], ["wedge", "triangle"], sampling="hidden_first", ax=ax)
    exact = nxe.exact_fluctuations(huge, "triangle", sampling="hidden_first").R.item()
    assert ax.lines[1].get_xdata().tolist() == [100, 300, 10**12]
    assert ax.lines[1].get_ydata()[-1] == exact
    assert not ax.collections


def test_simulated_points_match_exact_line_and_its_color(ax):
    nxe.plot_fluctuations({"a": HIDDEN, "b": HIDDEN[:1]}, "wedge", ax=ax)
    nxe.plot_fluctuations({"a": HIDDEN}, "wedge", samples=1000, ax=ax, seed=1)
    line, other, _, points = ax.lines
    assert points.get_ydata() == pytest.approx(line.get_ydata(), rel=0.3)
    assert points.get_color() == line.get_color() != other.get_color()
    low, high = np.array(ax.collections[0].get_segments())[:, :, 1].T
    assert ((low < points.get_ydata()) & (points.get_ydata() < high)).all()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["a", "b"]


def test_plot_simulates_other_ensembles_and_omits_constant_counts(ax):
    ensembles = [nxe.GraphEnsemble(n, {3: 1}) for n in (20, 40)]
    nxe.plot_fluctuations(ensembles, ["wedge", "triangle"], samples=100, ax=ax, seed=1)
    assert [np.isnan(line.get_ydata()).all() for line in ax.lines] == [True, False]


def test_legend_labels_are_rendered_literally(ax):
    label = r"_cost in $\nonsense$"
    nxe.plot_fluctuations({label: HIDDEN}, "wedge", ax=ax)
    other = ax.figure.add_subplot()
    nxe.plot_degree_distribution(nxe.from_layers({label: nx.path_graph(3)}), ax=other)
    ax.figure.draw_without_rendering()
    assert all(label in axes.get_legend().get_texts()[0].get_text() for axes in (ax, other))


@pytest.mark.parametrize(
    ("ensembles", "error"),
    [([], nxe.ParameterError), (HIDDEN * 2, nxe.ParameterError), (nx.path_graph(3), TypeError)],
)
def test_plot_rejects_invalid_ensemble_lists(ensembles, error):
    with pytest.raises(error, match="list"):
        nxe.plot_fluctuations(ensembles, "wedge")
