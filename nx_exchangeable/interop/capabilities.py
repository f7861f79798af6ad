"""The output capabilities that each library module declares."""

from typing import NamedTuple


class OutputCapabilities(NamedTuple):
    """Memory use and features of an output type.

    No field has a default, so a new library module must declare all of them.
    """

    #: Estimated memory use of the output, which is checked before it is built.
    bytes_per_node: int
    bytes_per_edge: int
    #: Whether ``create_using`` may be an instance, which is cleared and reused, instead of a class.
    accepts_instances: bool
    #: Whether the output stores node and graph attributes.
    supports_node_data: bool
