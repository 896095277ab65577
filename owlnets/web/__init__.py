"""The workbench: pages that call the library and show what it gives."""

from owlnets.web.server import serve

__all__ = ["serve"]
