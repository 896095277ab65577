"""The default suggestion gives the links that each style states, and no others."""

import polars as pl
import pytest

import owlnets
from tests.abstraction.suggesting.styles import STYLES, local, pairs_of, saved, written
from tests.needs import FIXTURES, shared

FIXTURE_LINKS = {
    "oban": "gene1>disease1 gene2>disease1 gene3>disease2 gene4>disease3 gene1>disease3 "
    "disease1>sign1 disease1>sign2 disease2>sign2 disease3>sign3",
    "wikidata": "Q11>Q21 Q11>Q22 Q12>Q22 Q13>Q23 Q14>Q21 Q11>Q31 Q12>Q31 Q13>Q32 Q14>Q31",
    "biopax": "m1>m2 m2>m3 m6>m3 m3>m4 m3>m5 m5>m1 "
    "e1>m1 e1>m2 e1>m5 e2>m2 e2>m6 e2>m3 e3>m3 e3>m4 e3>m5 "
    "p1>m1 p1>m2 p1>m3 p1>m6 p2>m1 p2>m3 p2>m4 p2>m5",
    "skos": "cereal>crop pulse>crop wheat>cereal rye>cereal pea>pulse lentil>pulse "
    "wheat>rye pea>lentil pea>wheat",
    "schema-org": "tool1>firm1 tool2>firm1 tool3>firm2 tool4>firm3 "
    "tool1>firm2 tool2>firm3 tool3>firm1 tool4>firm2 firm1>guild1 firm2>guild1 firm3>guild2",
}


@pytest.mark.parametrize("name", FIXTURE_LINKS)
def test_a_well_known_style_gives_its_links_the_right_way_round(name):
    source = owlnets.open(FIXTURES / "styles" / f"{name}.ttl")
    found = owlnets.suggest(source)
    edges = owlnets.abstract(found.query, source).edges
    given = {f"{local(s)}>{local(t)}" for s, t in edges.select("source", "target").rows()}
    assert given == set(FIXTURE_LINKS[name].split())
    assert edges.height == sum(kind.links for kind in found if kind.default)
    assert not found.is_ontology


@pytest.mark.parametrize("style", STYLES)
def test_a_style_is_known_by_its_shape(style, tmp_path):
    turtle, pairs = written(style)
    source = owlnets.open(saved(tmp_path, turtle))
    found = owlnets.suggest(source)
    assert pairs_of(owlnets.abstract(found.query, source)) == pairs
    assert sum(kind.links for kind in found if kind.default) == len(pairs)


@pytest.mark.parametrize("name", FIXTURE_LINKS)
def test_every_row_can_be_picked_and_has_the_count_and_the_writability_that_it_says(name):
    source = owlnets.open(FIXTURES / "styles" / f"{name}.ttl")
    found = owlnets.suggest(source)
    for kind in found:
        network = owlnets.abstract(found.pick([kind.number]).query, source)
        (edge_type,) = network.edge_types.values()
        assert network.edges.height == kind.links * (1 + edge_type.two_way), kind
        assert (edge_type.template is None) == (kind.unwritable is not None), kind


def test_angiogenesis_gives_the_published_pairs_and_not_the_taxon():
    source = owlnets.open(shared("angiogenesis/kb.nt.gz"))
    found = owlnets.suggest(source)
    assert str(found.kinds[0]) == "protein – interacts with – protein, 4,643"
    assert (found.kinds[-1].relation, found.kinds[-1].default) == ("in taxon", False)
    published = pl.read_csv(shared("angiogenesis/expected-edges.tsv.gz"), separator="\t")
    expected = {(s, t) for s, t in published.select("source", "target").rows() if s != t}
    edges = owlnets.abstract(found.query, source).edges
    assert set(edges.select("source", "target").rows()) == expected


def test_a_go_cam_model_gives_the_links_between_the_classes_of_its_individuals():
    source = owlnets.open(shared("owl/gocam-MGI_MGI_2429397.ttl.gz"))
    stated = source.store().query(
        """SELECT DISTINCT ?a ?p ?b { ?p a owl:ObjectProperty . ?x ?p ?y . ?x a ?a . ?y a ?b .
        FILTER (?a != ?b && ?a != owl:NamedIndividual && ?b != owl:NamedIndividual) }""",
        prefixes={"owl": "http://www.w3.org/2002/07/owl#"},
    )
    expected = {tuple(term.value for term in row) for row in stated}
    edges = owlnets.abstract(owlnets.suggest(source).query, source).edges
    assert {
        row for row in edges.select("source", "relation", "target").rows() if row[0] != row[2]
    } == expected


@pytest.mark.parametrize(
    "name", ["so.owl", "ro.owl", "sio.owl", "pizza.owl", "wine.rdf", "ssn.ttl"]
)
def test_a_real_ontology_is_a_plain_one(name):
    assert owlnets.suggest(shared(f"owl/{name}.gz")).is_ontology
