"""No export states a prediction as a fact."""

import polars as pl
import pytest

import owlnets
from tests.needs import FIXTURES, QUERIES

pytestmark = pytest.mark.filterwarnings("ignore:.*flagged as predicted")

MARKING = ["nets", "tsv", "csv", "parquet", "graphml", "gml", "gexf", "cyjs", "kgx.tsv"]


@pytest.fixture(scope="module")
def links(tmp_path_factory):
    path = tmp_path_factory.mktemp("links") / "links.tsv"
    kb, query = FIXTURES / "drug-target-pathway.ttl", QUERIES / "drug-target-pathway.rq"
    network = owlnets.abstract(query, kb)
    owlnets.predict(network, method="l3", edge_type="drug-target", top=5).write(path)
    return path


@pytest.mark.parametrize("ending", MARKING)
def test_converted_links_stay_predicted(cli, links, tmp_path, ending):
    cli("convert", links, tmp_path / f"a.{ending}")
    edges = owlnets.read_network(tmp_path / f"a.{ending}").edges
    assert edges["predicted"].to_list() == [True] * 5


def test_kgx_says_in_its_own_words_that_links_are_predictions(cli, links, tmp_path):
    cli("convert", links, tmp_path / "a.kgx.tsv")
    rows = pl.read_csv(tmp_path / "a.kgx.tsv", separator="\t")
    assert set(rows["knowledge_level"]) == {"prediction"}


@pytest.mark.parametrize("ending", ["nt", "triples", "triples.tsv"])
def test_links_are_refused_by_a_format_that_has_no_mark(cli, links, tmp_path, ending):
    assert "to-owl" in cli("convert", links, tmp_path / f"a.{ending}", status=1).stderr
    assert not list(tmp_path.iterdir())
