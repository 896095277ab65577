"""Files of networks and of links. The end of a file's name tells its format."""

from typing import Any

from owlnets import tables
from owlnets.files import FilePath
from owlnets.network.links import Links
from owlnets.network.network import Network


def read_network(path: FilePath) -> Network:
    raise NotImplementedError


def write_network(network: Network, path: FilePath) -> None:
    raise NotImplementedError


def write_links(links: Links, path: FilePath) -> None:
    tables.write_table(links.table, path)


def as_network(network: Any) -> Network:
    return network if isinstance(network, Network) else read_network(network)
