import io
import json
import pickle
from contextlib import nullcontext

import owlready2
import pyoxigraph as ox
import pytest
import rdflib

import owlnets
from owlnets import InputError, SourceError, progress, runs, undo, write_back
from owlnets.network.vocabulary import OWLNETS, PROV
from owlnets.writeback.targets import Target
from tests.writeback.examples import EX, KB, PROLOGUE, links, network, one_of_each, store_of

NET = network()
SOME_RUN = "urn:owlnets:run:0123456789abcdef01234567"


def test_writing_twice_equals_once_and_undo_restores_every_triple(place_with):
    place = place_with(KB)
    before = place.quads()
    run = write_back(NET, one_of_each(), place.target, **place.options)
    written = place.quads()
    assert written != before
    again = write_back(NET, one_of_each(), place.target, **place.options)
    assert (again, run.changed, again.changed) == (run, True, False)
    assert place.quads() == written
    assert undo(place.target, run, **place.options) == run
    assert place.quads() == before
    assert runs(place.target, **place.options) == []


def test_undoing_one_run_leaves_another_with_the_same_links(place_with):
    place = place_with(KB)
    kept = write_back(NET, one_of_each().head(4), place.target, **place.options)
    before = place.quads()
    run = write_back(NET, one_of_each(), place.target, **place.options)
    assert set(runs(place.target, **place.options)) == {kept, run}
    undo(place.target, f" <{run}>\n", **place.options)
    assert place.quads() == before


def test_a_run_records_how_it_was_made_and_text_stays_text(place_with):
    place = place_with(KB)
    query = (
        'SELECT * { ?a ?b "\\u0022 } } ; DROP ALL # \\\\U0001F600" }\r\n'
        "\t# 薬 \U0001f48a ''' \"\"\" \\"
    )
    net = NET.replace(about={"query": query})
    write_back(net, links("aspirin cox2 targets", method='k"} #'), place.target, **place.options)
    [run] = runs(place.target, **place.options)
    assert (run.complete, run.link_count, run.methods, run.version) == (
        True,
        1,
        ('k"} #',),
        owlnets.__version__,
    )
    assert (run.query, json.loads(run.parameters)) == (query, {"beta": 0.001})


def test_a_dry_run_changes_nothing_and_shows_what_goes_in(place_with):
    place = place_with(KB)
    before = place.quads()
    planned = write_back(NET, one_of_each(), place.target, dry_run=True, **place.options)
    assert place.quads() == before
    run = write_back(NET, one_of_each(), place.target, **place.options)
    assert (run, run.triple_count) == (
        planned,
        len(planned.owl) + 1,
    )  # and the time at which it ended


def cancelling(after):
    def listener(title, total):
        steps = iter(range(after, -1, -1))

        def advance(_):
            if title == "Writing links" and next(steps) == 0:
                raise KeyboardInterrupt

        return nullcontext(advance)

    return progress.listening(listener)


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(Target, "batch_size", 25)
    monkeypatch.setattr("owlnets.writeback.targets.endpoints.EndpointTarget.batch_size", 25)


def test_an_interrupted_run_is_listed_as_such_and_can_be_undone_or_repeated(
    place_with, small_batches
):
    place = place_with(KB)
    before = place.quads()
    for batches, mend in ((0, "undo"), (2, "repeat")):
        with cancelling(batches), pytest.raises(KeyboardInterrupt):
            write_back(NET, one_of_each(), place.target, **place.options)
        [run] = runs(place.target, **place.options)
        assert not run.complete
        if mend == "repeat":
            assert write_back(NET, one_of_each(), place.target, **place.options).complete
        undo(place.target, run, **place.options)
        assert place.quads() == before


def test_provenance_is_prov_o_with_a_score_for_each_link():
    store = store_of("")
    run = write_back(NET, one_of_each(), store)
    query = f"""{PROLOGUE} PREFIX prov: <{PROV}> SELECT DISTINCT ?score {{ GRAPH <{run}> {{
        <{run}> a prov:Activity ; prov:startedAtTime ?start ; prov:endedAtTime ?end ;
            prov:wasAssociatedWith [ a prov:SoftwareAgent ] .
        [] prov:wasGeneratedBy <{run}> ;
            owlnets:predictionScore ?score FILTER (?start <= ?end) }} }}"""
    assert sorted(float(row[0].value) for row in store.query(query)) == sorted(
        one_of_each().table["score"]
    )


def test_a_run_is_its_iri():
    run = write_back(NET, one_of_each(), ox.Store())
    assert f"{run}" == run == ox.NamedNode(run).value == pickle.loads(pickle.dumps(run))
    assert run.startswith("urn:owlnets:run:")


@pytest.mark.parametrize("graph", [EX + "data", SOME_RUN, f"{SOME_RUN}> ; DROP ALL #"])
def test_undo_refuses_a_graph_that_is_not_a_run(graph):
    store = ox.Store()
    for name in (EX + "data", SOME_RUN):
        store.load(KB, ox.RdfFormat.TURTLE, to_graph=ox.NamedNode(name))
    before = set(store)
    with pytest.raises(InputError, match="is not a run"):
        undo(store, graph)
    assert set(store) == before
    assert runs(store) == []


def test_undo_of_an_absent_run_lists_those_that_are_there():
    store = ox.Store()
    run = write_back(NET, one_of_each(), store)
    with pytest.raises(InputError, match=f"has no run {SOME_RUN}.*{run}"):
        undo(store, SOME_RUN)


def test_undo_keeps_triples_that_someone_added_to_the_graph_unless_forced():
    store = ox.Store()
    run = write_back(NET, one_of_each(), store)
    store.update(f"INSERT DATA {{ GRAPH <{run}> {{ <{EX}my> <{EX}own> <{EX}note> }} }}")
    with pytest.raises(InputError, match="1 triple more than the run wrote"):
        undo(store, run)
    undo(store, run, force=True)
    assert len(store) == 0


def test_a_run_of_a_later_format_is_left_alone():
    store = ox.Store()
    store.update(
        f"INSERT DATA {{ GRAPH <{SOME_RUN}> {{ <{SOME_RUN}> <{OWLNETS}formatVersion> 3 }} }}"
    )
    with pytest.raises(InputError, match="later release"):
        undo(store, SOME_RUN)
    assert len(store) == 1


def test_a_file_is_left_alone_and_the_message_says_how_to_get_the_owl(tmp_path):
    (tmp_path / "kb.trig").write_text(KB)
    with pytest.raises(InputError, match=r"kb\.trig is left as it is.*owlnets to-owl"):
        write_back(NET, one_of_each(), tmp_path / "kb.trig")
    assert (tmp_path / "kb.trig").read_text() == KB


def test_a_plain_graph_is_left_alone():
    graph = rdflib.Graph()
    with pytest.raises(InputError, match=r"Dataset.*to_owl"):
        write_back(NET, one_of_each(), graph)
    assert len(graph) == 0


def test_a_folder_is_locked_only_while_it_changes(tmp_path):
    holder = ox.Store(tmp_path / "store")
    with pytest.raises(SourceError, match="locked"):
        write_back(NET, one_of_each(), tmp_path / "store")
    del holder
    with pytest.raises(InputError) as kept_traceback:
        undo(tmp_path / "store", SOME_RUN)
    run = write_back(NET, one_of_each(), tmp_path / "store")
    assert len(ox.Store(tmp_path / "store")) == run.triple_count
    assert kept_traceback.match("has no run")


def test_owlready2s_objects_follow_the_run_in_and_out():
    world = owlready2.World()
    more = (
        "ex:treats a owl:ObjectProperty . ex:pain a owl:Class . ex:nsaid a owl:Class . "
        "ex:fever a ex:pain ."
    )
    triples = ox.serialize(ox.parse(KB + more, ox.RdfFormat.TURTLE), format=ox.RdfFormat.N_TRIPLES)
    ontology = world.get_ontology(EX).load(fileobj=io.BytesIO(triples), format="ntriples")
    aspirin, ibuprofen, fever = ontology.aspirin, ontology.ibuprofen, ontology.fever

    def seen():
        return list(aspirin.is_a), set(ibuprofen.is_a) - {owlready2.Thing}, list(fever.treats)

    before = seen()
    run = write_back(
        NET, links("aspirin cox2 targets", "ibuprofen nsaid is-a", "fever pain treats"), ontology
    )
    assert seen() == (
        [*before[0], ontology.targets.some(ontology.cox2)],
        {ontology.nsaid},
        [ontology.pain],
    )
    undo(ontology, run)
    assert seen() == before
