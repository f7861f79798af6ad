"""Conversion between other libraries' network types and the array-based ``Network``.

All input goes through ``ParsedInput`` and all output through ``create_writer``.
``ParsedInput.create_template`` returns an ``OutputTemplate``, which writes networks in the format
of the input.
"""

from . import graph_tool as graph_tool
from .dispatch import has_parallel_edge_support, is_graph, is_network
from .options import ReadOptions
from .reader import ParsedInput, parse_input_edges, read_network
from .writer import OutputTemplate, create_writer, write_network

__all__ = [
    "OutputTemplate",
    "ParsedInput",
    "ReadOptions",
    "create_writer",
    "has_parallel_edge_support",
    "is_graph",
    "is_network",
    "parse_input_edges",
    "read_network",
    "write_network",
]
