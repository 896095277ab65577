import polars as pl
import pytest

from owlnets.network import EdgeType, Links, Network, Template

EX = "http://example.org/"
OBO = "http://purl.obolibrary.org/obo/"


@pytest.fixture
def varied_network():
    """Every kind of edge, with labels that are markup or formulas in one format or another."""
    some = Template(
        (
            ("?source", "<http://www.w3.org/2000/01/rdf-schema#subClassOf>", "_:r"),
            ("_:r", "<http://www.w3.org/2002/07/owl#onProperty>", "?relation"),
            ("_:r", "<http://www.w3.org/2002/07/owl#someValuesFrom>", "?target"),
        )
    )
    kinds = [
        EdgeType("treats", "drug", "disease", EX + "treats", quantifier="some", template=some),
        EdgeType("never", "drug", "disease", EX + "treats", quantifier="not"),
        EdgeType(
            "only", "drug", "disease", EX + "treats", quantifier="only", derived_name="treats only"
        ),
        EdgeType(
            "binds", "drug", "protein", EX + "target", True, EX + "agent", "some", "interacts with"
        ),
        EdgeType("is a", "disease", "disease", "http://www.w3.org/2000/01/rdf-schema#subClassOf"),
    ]
    edges = [
        (EX + "aspirin", EX + "treats", OBO + "HP_0002315", "treats", 2.5, False),
        (EX + "ibuprofen", EX + "treats", OBO + "HP_0002315", "treats", 1e-7, True),
        (EX + "aspirin", EX + "treats", OBO + "HP_0001250", "never", 1.0, False),
        (EX + "ibuprofen", EX + "treats", OBO + "HP_0001250", "only", 1.0, False),
        (EX + "aspirin", EX + "target", EX + "cox?a=1&b=2", "binds", 1.0, False),
        (OBO + "HP_0002315", kinds[4].relation, OBO + "HP_0001250", "is a", 1.0, False),
    ]
    labels = {
        EX + "aspirin": '=SUM(1) "quoted" <script>alert(1)</script> & ]]> $\\frac$',
        EX + "ibuprofen": "イブプロフェン β 💊",
        OBO + "HP_0002315": "Headache",
    }
    return Network(
        pl.DataFrame(
            edges,
            ["source", "relation", "target", "edge_type", "weight", "predicted"],
            orient="row",
        ),
        pl.DataFrame(
            {
                "iri": list(labels),
                "label": list(labels.values()),
                "identifiers": [["a:1", "b:2"], [], []],
            }
        ),
        kinds,
        relation_labels={EX + "treats": "treats"},
        prefixes={"ex": EX},
        retired=pl.DataFrame(
            {"iri": [EX + "old"], "label": [None], "replaced_by": [EX + "aspirin"]}
        ),
        about={"query": "SELECT * {}", "sources": ["kb.ttl"]},
    )


@pytest.fixture
def varied_links(varied_network):
    rows = [
        (EX + "ibuprofen", EX + "target", EX + "cox?a=1&b=2", "binds", 0.25, "katz"),
        (
            OBO + "HP_0002315",
            "urn:owlnets:vocabulary#similarTo",
            OBO + "HP_0001250",
            "similarity",
            0.5,
            "similarity:lin",
        ),
    ]
    table = pl.DataFrame(
        rows, ["source", "relation", "target", "edge_type", "score", "method"], orient="row"
    )
    return Links(varied_network.labelled(table))
