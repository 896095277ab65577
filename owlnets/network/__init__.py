"""The two types that carry everything, `Network` and `Links`, and their files."""

from owlnets.network.edge_types import EdgeType, Template
from owlnets.network.formats import as_network, read_network
from owlnets.network.links import Links, as_links, read_links
from owlnets.network.network import Network

__all__ = ["EdgeType", "Links", "Network", "Template", "as_links", "as_network", "read_links", "read_network"]
