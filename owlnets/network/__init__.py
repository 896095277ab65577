"""The two types that carry everything, `Network` and `Links`, and their files."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from owlnets.network.edge_types import EdgeType, Template

if TYPE_CHECKING:
    from owlnets.network.formats import as_network, read_network
    from owlnets.network.links import Links, as_links, read_links
    from owlnets.network.network import Network

__all__ = ["EdgeType", "Links", "Network", "Template", "as_links", "as_network", "read_links", "read_network"]

# These need polars, which the users of `vocabulary`, `edge_types` and `prefixes` should not have to import.
_MODULE_OF = {
    "Network": "network",
    **dict.fromkeys(("Links", "as_links", "read_links"), "links"),
    **dict.fromkeys(("as_network", "read_network"), "formats"),
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
