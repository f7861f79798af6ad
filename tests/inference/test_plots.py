import networkx as nx
import numpy as np
import pytest
from scipy import stats

import nx_exchangeable as nxe

KARATE = nx.karate_club_graph()


@pytest.fixture
def plt():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    yield pyplot
    pyplot.close("all")


def test_histograms_show_samples_and_observed_value(plt):
    result = nxe.motif_significance(KARATE, 4, samples=50, seed=1)
    for axes in result.plot(), result.plot(plt.subplots(2, 3)[1]):
        for ax, (name, observed) in zip(axes.flat, result.table["observed"].items(), strict=True):
            assert (ax.get_xlabel(), ax.lines[0].get_xdata()[0]) == (name, observed)
            assert sum(bar.get_height() for bar in ax.patches) == 50


def get_bar_heights(ax):
    return [bar.get_height() for bar in sorted(ax.patches, key=lambda bar: bar.get_x())]


def get_texts(labels):
    return [label.get_text() for label in labels]


def test_single_axes_shows_nonconstant_motifs(plt):
    motifs = {"edge": "edge", "$x^": nx.complete_graph(3), "cycle4": "cycle4"}
    result = nxe.motif_significance(KARATE, motifs, samples=50, seed=1)
    ax = plt.subplots()[1]
    assert result.plot(ax) is ax
    assert get_bar_heights(ax) == result.table["z"].iloc[1:].tolist()
    assert get_texts(ax.get_xticklabels()) == ["$x^", "cycle4"]
    assert [len(glyph.patches) for glyph in ax.child_axes] == [3 + 3, 4 + 4]
    ax.figure.canvas.draw()  # fails if the label is parsed as mathtext
    with pytest.raises(nxe.ParameterError, match=r"at least 6 Axes.*got 2"):
        nxe.motif_significance(KARATE, 4, samples=9, seed=1).plot(plt.subplots(2)[1])


def test_profile_shows_most_significant_rows_at_bounded_size(plt):
    G = nx.les_miserables_graph()
    result = nxe.motif_significance(G, "triangle", by_node=True, samples=50, seed=1)
    ax = result.plot()
    z = result.table["z"].droplevel("motif")
    assert get_bar_heights(ax) == z[get_texts(ax.get_xticklabels())].tolist()
    assert (len(get_bar_heights(ax)), max(get_bar_heights(ax))) == (21, z.max())
    assert max(ax.figure.get_size_inches()) < 11


def test_statistic_list_plots_curve_and_histogram(plt):
    result = nxe.significance(KARATE, ["rich_club", "clustering"], samples=50, seed=1)
    curve, histogram = result.plot()
    club = result.table.loc["rich_club"].query("std > 0")
    assert curve.lines[1].get_xydata().tolist() == [*map(list, club["observed"].items())]
    band = curve.collections[0].get_paths()[0].vertices
    quantiles = result.samples["rich_club"][4].quantile([0.025, 0.975])
    assert np.unique(band[band[:, 0] == 4, 1]) == pytest.approx(quantiles.tolist())
    assert (curve.get_ylabel(), histogram.get_xlabel()) == ("rich_club", "clustering")


def test_pair_statistic_plots_symmetric_matrix(plt):
    result = nxe.significance(nx.davis_southern_women_graph(), "cooccurrence", samples=50, seed=1)
    ax = result.plot()
    matrix, women = ax.images[0].get_array(), get_texts(ax.get_yticklabels())
    assert women == get_texts(ax.get_xticklabels())
    for (u, v), z in result.table["z"].items():
        assert matrix[women.index(u), women.index(v)] == matrix[women.index(v), women.index(u)] == z


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("statistic", ["clustering", "rich_club", ["clustering", "rich_club"]])
def test_plot_works_without_stored_samples(plt, monkeypatch, statistic):
    monkeypatch.setattr("nx_exchangeable.inference.monte_carlo_test.MAX_STORED_VALUES", 0)
    axes = nxe.significance(KARATE, statistic, samples=9, seed=1).plot()
    assert all(ax.has_data() for ax in np.ravel(axes))


@pytest.mark.parametrize("step", [1, 2, 1 / 7, 1e-200])
def test_histogram_of_grid_values_has_equal_bars(plt, step):
    values = iter(np.arange(-1, 90) * step)
    ax = nxe.significance(KARATE, lambda G: next(values), samples=90).plot()
    assert len(set(get_bar_heights(ax)[:-1])) == 1
    assert sum(get_bar_heights(ax)) == 90


@pytest.mark.parametrize("value", [0, 0.5, 1e30, np.nan, np.inf])
def test_histogram_supports_constant_statistic(plt, value):
    ax = nxe.significance(KARATE, lambda G: value, samples=5).plot()
    assert sum(bar.get_height() for bar in ax.patches) == (5 if np.isfinite(value) else 0)


def test_plot_degree_distribution_shows_observed_and_pmf(plt):
    observed, expected = nxe.plot_degree_distribution(KARATE, stats.poisson(4)).lines
    fractions = np.array(nx.degree_histogram(KARATE)) / 34
    assert observed.get_ydata() == pytest.approx(fractions[fractions > 0])
    assert expected.get_ydata() == pytest.approx(stats.poisson.pmf(expected.get_xdata(), 4))


@pytest.mark.parametrize(
    ("G", "build_distribution"),
    [
        (nx.gnm_random_graph(20, 60, 1, directed=True), nxe.empirical),
        (nxe.from_layers([KARATE, nx.path_graph(34)]), nxe.fixed_degrees),
        (nxe.from_simplices([(0, 1, 2), (1, 2, 3)]), nxe.empirical),
        (nx.complete_bipartite_graph(2, 3), lambda G: [{3: 1}, {2: 1}]),
        (nx.davis_southern_women_graph(), nxe.empirical),
        (nxe.from_layers([KARATE]), lambda G: [nxe.empirical(KARATE)]),
    ],
)
def test_plot_degree_distribution_pairs_each_series_with_its_distribution(
    plt, G, build_distribution
):
    lines = nxe.plot_degree_distribution(G, build_distribution(G)).lines
    assert lines
    for observed, expected in zip(lines[::2], lines[1::2], strict=True):
        np.testing.assert_allclose(observed.get_xydata(), expected.get_xydata())


def test_legend_lists_motif_types(plt):
    ax = nxe.motif_significance(KARATE, 3, node_type="club", samples=20, seed=1).plot()
    assert set(get_texts(ax.get_xticklabels())) == {"wedge", "triangle"}
    assert {"Mr. Hi", "Officer"} < set(get_texts(ax.get_legend().get_texts()))
