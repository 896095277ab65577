"""What a reasoner says of links before they are written."""

from owlnets.writeback.checking.hermit import java_command
from owlnets.writeback.checking.verdicts import REFUSALS, verdicts

__all__ = ["REFUSALS", "java_command", "verdicts"]
