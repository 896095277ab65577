"""The package's doctests run, and every exported name has a whole NumPy-style docstring."""

import doctest
import inspect
import re
import shutil
from functools import cached_property
from importlib import import_module

import pytest

import owlnets
from owlnets.sources.local import CopiedSource
from tests.needs import FIXTURES, QUERIES, ROOT

MODULES_WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "owlnets").rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]
EXPORTED = sorted(set(owlnets.__all__) - {"__version__"})


@pytest.mark.filterwarnings("ignore::owlnets.OwlnetsWarning")
@pytest.mark.parametrize("module", MODULES_WITH_EXAMPLES)
def test_examples_run(module, tmp_path, monkeypatch):
    shutil.copytree(QUERIES, tmp_path / "queries")
    shutil.copytree(FIXTURES, tmp_path / "fixtures")
    monkeypatch.chdir(tmp_path)
    results = doctest.testmod(import_module(module), optionflags=doctest.ELLIPSIS, verbose=False)
    assert results.attempted > 0
    assert results.failed == 0


@pytest.mark.parametrize("name", EXPORTED)
def test_exported_names_are_documented(name):
    exported = getattr(owlnets, name)
    lacking = {name: faults(exported)}
    if inspect.isclass(exported):
        lacking |= {f"{name}.{key}": faults(member) for key, member in members(exported).items()}
    assert [f"{key}: {fault}" for key, found in lacking.items() for fault in found] == []


def test_each_missing_part_is_reported():
    def scale(values: "Any", factor: float) -> list:  # noqa: F821
        """Multiply.

        Parameters
        ----------
        values
            The numbers, before the factor.
        """

    assert faults(scale) == ["no example", "factor is not described", "values is Any", "no result"]


def members(cls):
    """The public methods and properties that owlnets defines, but for those of every source."""
    own = [base for base in cls.__mro__ if base.__module__.startswith("owlnets.")]
    names = {name for base in own for name in vars(base) if not name.startswith("_")}
    if issubclass(cls, CopiedSource):
        names -= set(dir(CopiedSource))
    found = {name: getattr(cls, name) for name in sorted(names)}
    return {
        name: member
        for name, member in found.items()
        if isinstance(member, property | cached_property)
        or (inspect.isroutine(member) and member.__module__.startswith("owlnets."))
    }


def faults(documented):
    text = inspect.cleandoc(documented.__doc__ or "")
    if isinstance(documented, property | cached_property):
        return [] if text else ["no docstring"]
    parts = re.split(r"(?m)^(\w+)\n-{3,}$", text)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    found = [] if ">>> " in sections.get("Examples", "") else ["no example"]

    function = documented.__init__ if inspect.isclass(documented) else documented
    if getattr(function, "__module__", "typing") == "typing":
        return found  # an exception, a string or a protocol, whose constructor is Python's
    signature = inspect.signature(function)
    entries = sections.get("Parameters", "") + sections.get("Attributes", "")
    described = re.findall(r"\w+", " ".join(re.findall(r"(?m)^\S[^:\n]*(?=\n )", entries)))
    parameters = [each for each in signature.parameters.values() if each.name != "self"]
    found += [f"{each.name} is not described" for each in parameters if each.name not in described]
    found += [
        f"{each.name} is Any"
        for each in parameters
        if each.kind != each.VAR_KEYWORD and str(each.annotation) in ("Any", "typing.Any")
    ]
    has_result = signature.return_annotation not in (None, "None")
    if has_result and not inspect.isclass(documented) and "Returns" not in sections:
        found.append("no result")
    return found
