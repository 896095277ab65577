"""What the built-in rules and a reasoner say of links before they are written."""

from owlnets.writeback.checking.checks import Checks, checked
from owlnets.writeback.checking.hermit import java_command
from owlnets.writeback.checking.verdicts import REFUSALS

__all__ = ["REFUSALS", "Checks", "checked", "java_command"]
