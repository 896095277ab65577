"""The places that take runs. Each library is imported only for its own kind of target."""

from pathlib import Path
from typing import Any

import pyoxigraph

from owlnets import sources
from owlnets.errors import InputError
from owlnets.sources.local import LocalSource
from owlnets.sources.objects import OwlreadySource, RdflibSource
from owlnets.writeback.targets.target import Target

__all__ = ["Target", "open_target"]


def open_target(target: Any, **options: Any) -> Target:
    source = sources.open(target, **options)
    if not isinstance(source, LocalSource):
        from owlnets.writeback.targets.endpoints import EndpointTarget

        return EndpointTarget(source)
    if isinstance(source.origin, Path | pyoxigraph.Store):
        from owlnets.writeback.targets.stores import StoreTarget

        return StoreTarget(source)
    if isinstance(source, OwlreadySource):
        from owlnets.writeback.targets.worlds import WorldTarget

        return WorldTarget(source)
    if getattr(source.origin, "context_aware", False):
        from owlnets.writeback.targets.datasets import DatasetTarget

        return DatasetTarget(source)
    advice = (
        "Use an rdflib Dataset, or add the OWL yourself: `graph += owlnets.to_owl(net, "
        "links).to_rdflib()`."
        if isinstance(source, RdflibSource)
        else "Get the OWL to add beside it with `owlnets to-owl NET LINKS -o predicted.ttl` "
        "or `owlnets promote NET LINKS -o accepted.ttl`, "
        "or put it in a store with `owlnets load STORE FILE...` and write to that."
    )
    raise InputError(
        f"{source.name} is left as it is: runs go only where each can have a named graph, to undo "
        f"it by. {advice}"
    )
