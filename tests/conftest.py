from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from owlnets.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Fixtures that several folders, or the docs, use.
pytest_plugins = [
    f"tests.plugins.{path.stem}" for path in sorted(Path(__file__).parent.glob("plugins/[a-z]*.py"))
]


@pytest.fixture
def cli():
    """Runs a command in this process.

    A traceback fails the test, and so does an exit status other than `status`.
    """

    def run(*arguments, status=0):
        result = CliRunner().invoke(
            main, [str(argument) for argument in arguments], catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    return run
