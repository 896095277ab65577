"""Write-back starts HermiT unasked, which would add a second or two to hundreds of tests."""

import pytest

from tests.needs import program


@pytest.fixture
def hermit():
    """Lets write-back find Java."""
    program("java")


@pytest.fixture(autouse=True)
def _without_java_unless_asked(request, monkeypatch):
    if "hermit" not in request.fixturenames:
        monkeypatch.setattr("owlnets.writeback.checking.checks.find_java", lambda: None)
