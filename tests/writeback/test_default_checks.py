"""What write-back checks when nobody asks it to."""

import polars as pl
import pytest

import owlnets
from owlnets import InputError, OwlnetsWarning, runs, write_back
from owlnets.network import Schema
from owlnets.writeback import Refused
from owlnets.writeback.checking import checks
from owlnets.writeback.checking.hermit import unsatisfiable
from owlnets.writeback.checking.logic import for_reasoner
from tests.needs import shared
from tests.writeback.examples import EX, KB, links, network, store_of

ANIMALS = """
    ex:cat owl:disjointWith ex:dog . ex:tabby rdfs:subClassOf ex:cat .
    ex:pug rdfs:subClassOf ex:dog .
    ex:stray a owl:Class . ex:pet a owl:Class . ex:wild a owl:Class .
    [ a owl:Class ; owl:intersectionOf (ex:pet ex:wild) ] rdfs:subClassOf owl:Nothing ."""


def is_a(*pairs):
    """Subclass links, best first."""
    rows = [[EX + name for name in pair.split()] for pair in pairs]
    table = pl.DataFrame(rows, ["source", "target"], orient="row")
    return table.with_columns(edge_type=pl.lit("subclass of"), score=-pl.int_range(pl.len()))


@pytest.fixture
def store():
    return store_of(ANIMALS)


@pytest.mark.parametrize("options", [{}, {"check": False}, {"dry_run": True}])
def test_a_clash_writes_nothing_and_names_each_link_at_fault(store, options):
    given, before = is_a("stray cat", "tabby dog", "stray pug", "pug pet"), set(store)
    with pytest.raises(Refused, match="refuses 2 links of 4") as refusal:
        write_back(owlnets.decode(store), given, store, **options)
    assert "stray → pug, subclass of: stray, or something under it, is disj" in str(refusal.value)
    refused = refusal.value.links.drop_nulls("verdict").select("source", "target").rows()
    assert refused == [(EX + "stray", EX + "pug"), (EX + "tabby", EX + "dog")]
    assert set(store) == before


def test_an_earlier_run_counts_against_a_link_until_it_is_undone(store):
    net = owlnets.decode(store)
    run = write_back(net, is_a("stray cat"), store)
    with pytest.raises(Refused):
        write_back(net, is_a("stray dog"), store)
    enriched = owlnets.decode(store)
    owlnets.undo(store, run)
    assert write_back(enriched, is_a("stray dog"), store).changed


def test_a_network_with_no_schema_is_checked_with_that_of_its_target(store):
    with pytest.raises(Refused):
        write_back(owlnets.decode(store).replace(schema=Schema()), is_a("tabby dog"), store)


def test_a_cycle_is_written_with_a_warning(store):
    with pytest.warns(OwlnetsWarning, match="(?s)OWL allows 1 link.*makes a cycle"):
        assert write_back(owlnets.decode(store), is_a("cat tabby"), store).changed


def test_the_summary_says_why_the_reasoner_did_not_run(store):
    net = owlnets.decode(store)
    assert "rules only, since there is no Java" in write_back(net, is_a("pug pet"), store).summary
    assert "switched off" in write_back(net, is_a("cat pet"), store, check=False).summary


def test_hermit_finds_what_the_rules_cannot_and_no_check_skips_it(hermit, store):
    net, given = owlnets.decode(store), is_a("stray pet", "stray wild")
    assert "HermiT: 1 consistent" in write_back(net, given[:1], store, dry_run=True).summary
    with pytest.raises(Refused, match="stray → wild, subclass of: it makes stray unsatisfiable"):
        write_back(net, given, store)
    assert runs(store) == []
    assert write_back(net, given, store, check=False).changed


def test_a_large_target_gets_the_rules_only(hermit, store, monkeypatch):
    monkeypatch.setattr(checks, "MAX_TRIPLES", 5)
    assert "over 5 triples" in write_back(owlnets.decode(store), is_a("pug pet"), store).summary


def test_a_reasoner_that_takes_too_long_is_stopped(hermit, store, monkeypatch):
    monkeypatch.setattr(checks, "SECONDS", 0)
    run = write_back(owlnets.decode(store), is_a("pug pet"), store)
    assert (run.changed, "did not finish in 0 s" in run.summary) == (True, True)


def test_a_clash_that_there_is_no_time_to_explain_still_writes_nothing(hermit, store, monkeypatch):
    monkeypatch.setattr(checks, "SECONDS_TO_EXPLAIN", 0)
    with pytest.raises(InputError, match="could not tell which"):
        write_back(owlnets.decode(store), is_a("stray pet", "stray wild"), store)
    assert runs(store) == []


def test_a_target_that_hermit_cannot_check_is_named_and_written(hermit):
    store = store_of(ANIMALS + " ex:x a owl:Nothing .")
    with pytest.warns(OwlnetsWarning, match="inconsistent without the links"):
        run = write_back(owlnets.decode(store), is_a("pug pet"), store)
    assert "could not check" in run.summary


def test_pizza_keeps_its_two_unsatisfiable_classes(cli, hermit, tmp_path):
    store, net, given, report = (tmp_path / name for name in ("kb", "p.nets", "l.tsv", "r.tsv"))
    cli("load", store, shared("owl/pizza.owl.gz"))
    cli("decode", store, "-o", net)
    given.write_text(
        "source\ttarget\tedge_type\nMargherita\tHamTopping\thasTopping some\n"
        "GarlicTopping\tMild\thasSpiciness some\nHamTopping\tMild\thasSpiciness some\n"
    )
    assert (
        "refuses 2 links"
        in cli("write-back", net, given, store, "--report", report, status=1).output
    )
    pl.read_csv(report, separator="\t").filter(verdict="consistent").write_csv(
        given, separator="\t"
    )
    assert "HermiT: 1 consistent" in cli("write-back", net, given, store).output
    assert len(unsatisfiable(for_reasoner(owlnets.open(store).triples()))) == 2


@pytest.mark.filterwarnings("ignore:The links name")
@pytest.mark.parametrize(("server", "is_shared"), [("virtuoso", True), ("oxigraph", False)])
def test_it_says_where_other_users_will_see_the_run(server, is_shared, request):
    place = request.getfixturevalue(server).load(KB)
    for dry_run in (True, False):
        run = write_back(
            network(), links("aspirin cox2 targets"), place.url, dry_run=dry_run, **place.login
        )
        assert ("other users will see" in run.summary) == is_shared
