"""The package's exceptions. An argument of the wrong type raises the built-in ``TypeError``."""

import networkx as nx


class ParameterError(nx.NetworkXError, ValueError):  # type: ignore[misc]
    """An argument has an invalid value.

    It is also a ``networkx.NetworkXError`` and a ``ValueError``.

    Examples
    --------
    >>> try:
    ...     nxe.power_law(2.5, k_min=0)
    ... except nxe.ParameterError as error:
    ...     print(error)
    k_min must be ...
    """


class UnfeasibleError(nx.NetworkXUnfeasible, ValueError):  # type: ignore[misc]
    """No network satisfies the requested constraints.

    It is also a ``networkx.NetworkXUnfeasible`` and a ``ValueError``.

    Examples
    --------
    >>> try:
    ...     nxe.exchangeable_graph(3, nxe.fixed_degrees([5, 2, 1]))
    ... except nxe.UnfeasibleError as error:
    ...     print(error)
    fixed_degrees contains degree 5, but the maximum possible degree is 2
    """
