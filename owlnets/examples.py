"""The example queries and knowledge bases that come with owlnets."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries them inside the package; in a checkout they lie beside it.
_HOME = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

QUERIES = _HOME / "queries"
FIXTURES = _HOME / "fixtures"
DEMO_QUERY = QUERIES / "drug-target-pathway.rq"
DEMO_SOURCE = FIXTURES / "drug-target-pathway.ttl"
NOTICE = "Drugs, targets and pathways. This example is an illustration, not research data."
