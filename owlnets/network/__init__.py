"""The two types that carry everything, `Network` and `Links`, and their files."""

from typing import TYPE_CHECKING

from owlnets.lazy import on_first_use
from owlnets.network.edge_types import EdgeType, Template

if TYPE_CHECKING:
    from owlnets.network.formats import as_network, read_network
    from owlnets.network.links import Links, as_links, read_links
    from owlnets.network.network import Network

__all__ = ["EdgeType", "Links", "Network", "Template", "as_links", "as_network", "read_links", "read_network"]

# These need polars, which the users of `vocabulary`, `edge_types` and `prefixes` should not have to import.
__getattr__ = on_first_use(
    __name__, {"formats": "as_network read_network", "links": "Links as_links read_links", "network": "Network"}
)
