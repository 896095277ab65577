import doctest
import pkgutil
from importlib import import_module

import pytest

from owlnets import similarity
from tests.needs import ROOT

MODULES = [
    *(each.name for each in pkgutil.walk_packages(similarity.__path__, "owlnets.similarity.")),
    "owlnets.network.annotations",
    "owlnets.network.hierarchy",
    "owlnets.report.enrichment_plot",
]


@pytest.mark.filterwarnings("ignore::owlnets.OwlnetsWarning")
def test_the_examples_in_docstrings_give_what_they_show(monkeypatch):
    monkeypatch.chdir(ROOT)
    results = [doctest.testmod(import_module(name)) for name in MODULES]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0
