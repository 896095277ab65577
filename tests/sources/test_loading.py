"""What `load` makes of a file that it has met before, and of predictions."""

import gzip

import pyoxigraph as ox
import pytest

import owlnets
from owlnets.errors import InputError
from owlnets.sources.loaded_files import FILE_NAME
from tests.needs import FIXTURES, QUERIES
from tests.sources.examples import EX, PREFIXES, RUN, pairs, predicted

CONTENTS = {
    "ttl": PREFIXES + '<> a owl:Ontology . :a :p [ :q <#b> ] , _:x . _:x :q "05"^^:t , 05 .',
    "trig": PREFIXES + ":one { :a :p [ :q :b ] }",
    "obo": "[Term]\nid: X:1\nrelationship: near X:2\n",
    "nt": "",
}


def quads(folder):
    return set(ox.Store.read_only(str(folder)))


def written(path, text):
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


@pytest.mark.parametrize("syntax", CONTENTS)
def test_loading_a_file_again_changes_nothing(tmp_path, syntax):
    names = [f"kb.{syntax}", f"renamed.{syntax}", f"packed.{syntax}.gz"]
    files = [written(tmp_path / name, CONTENTS[syntax]) for name in names]
    owlnets.load(tmp_path / "store", files[0])
    once = quads(tmp_path / "store")
    for file in files:
        owlnets.load(tmp_path / "store", file)
        assert quads(tmp_path / "store") == once
    assert len(owlnets.load(tmp_path / "together", files[0], *files).store()) == len(once)
    assert len(owlnets.open(files).store()) == owlnets.open(files).triples().height == len(once)


def test_a_second_load_leaves_the_support_weights(tmp_path, cli):
    kb, query = FIXTURES / "drug-target-pathway.ttl", QUERIES / "drug-target-pathway.rq"
    assert "none of them new" not in cli("load", tmp_path, kb).stderr
    assert "none of them new" in cli("load", tmp_path, kb).stderr
    expected = owlnets.abstract(query, kb, weight="support")
    assert owlnets.abstract(query, tmp_path, weight="support") == expected


def test_blank_nodes_of_different_files_stay_apart(tmp_path):
    for name in "xy":
        text = f"{PREFIXES} :a :p _:b . _:b :q :c . :{name} :r :c ."
        store = owlnets.load(tmp_path / "store", written(tmp_path / "kb.ttl", text)).store()
    assert len(store) == 6


def test_a_file_whose_triples_were_removed_is_loaded_again(tmp_path):
    file = written(tmp_path / "kb.trig", CONTENTS["trig"])
    owlnets.load(tmp_path / "store", file)
    ox.Store(tmp_path / "store").update(f"DROP GRAPH <{EX}one>")
    assert len(owlnets.load(tmp_path / "store", file).store()) == 2


def test_the_imports_of_a_loaded_file_are_still_followed_once(tmp_path):
    file = written(tmp_path / "kb.ttl", f"{PREFIXES} :kb owl:imports <{EX}more.ttl> ; :p [] .")
    written(tmp_path / "more.ttl", f"{PREFIXES} :more :p [] .")
    owlnets.load(tmp_path / "store", file)
    for _ in range(2):
        assert len(owlnets.load(tmp_path / "store", file, imports=True).store()) == 3


@pytest.mark.parametrize(
    ("text", "complaint"), [("[", "damaged"), ('{"version": 2, "files": {}}', "later release")]
)
def test_a_list_of_files_that_cannot_be_read_is_refused(tmp_path, text, complaint):
    file = written(tmp_path / "kb.ttl", CONTENTS["ttl"])
    owlnets.load(tmp_path / "store", file)
    written(tmp_path / "store" / FILE_NAME, text)
    with pytest.raises(InputError, match=complaint):
        owlnets.load(tmp_path / "store", file)


@pytest.mark.parametrize("order", [1, -1])
def test_a_prediction_that_another_file_asserts_is_asserted(tmp_path, order):
    guesses = PREFIXES + predicted(":a", ":p", ":b") + predicted(":b", ":p", ":c")
    release = written(tmp_path / "new.ttl", PREFIXES + ":a :p :b .")
    files = [release, written(tmp_path / "predicted.ttl", guesses)][::order]
    for file in files:
        in_turn = owlnets.load(tmp_path / "in turn", file)
    together = owlnets.load(tmp_path / "together", files)
    mixed = owlnets.open(owlnets.open(files[0]), files[1])
    for source in (owlnets.open(files), in_turn, together, mixed):
        assert pairs(source) == ["ab", "bc"]
        assert pairs(source.asserted()) == ["ab"]


def test_a_prediction_that_another_program_merged_gives_way_to_a_later_fact(tmp_path):
    guesses = PREFIXES + predicted(":a", ":p", ":b") + predicted(":b", ":p", ":c") + ":x :p :y ."
    ox.Store(tmp_path / "store").load(guesses, ox.RdfFormat.TURTLE)
    source = owlnets.load(
        tmp_path / "store", written(tmp_path / "new.ttl", PREFIXES + ":a :p :b .")
    )
    assert source.runs() == [RUN]
    assert pairs(source) == ["ab", "bc", "xy"]
    assert pairs(source.asserted()) == ["ab", "xy"]


def test_loaded_predictions_can_be_undone(tmp_path):
    store, kb = tmp_path / "store", FIXTURES / "drug-target-pathway.ttl"
    network = owlnets.abstract(QUERIES / "drug-target-pathway.rq", owlnets.load(store, kb))
    before = quads(store)
    owl = owlnets.to_owl(network, owlnets.predict(network, method="l3", top=3))
    owl.write(tmp_path / "predicted.owl")
    for _ in range(2):
        assert len(owlnets.load(store, tmp_path / "predicted.owl").store()) == len(before) + len(
            owl
        )
        owlnets.undo(store, owl.run)
        assert quads(store) == before


@pytest.mark.parametrize("state", ["loaded", "complete"])
def test_a_run_that_the_store_holds_is_not_loaded_again_from_another_file(tmp_path, state):
    store = tmp_path / "store"
    network = owlnets.decode(owlnets.load(store, FIXTURES / "heart.ttl"))
    links = owlnets.predict(network, method="katz", top=3)
    for name in ("predicted.ttl", "predicted.owl"):
        owlnets.to_owl(network, links).write(tmp_path / name)
    owlnets.load(store, tmp_path / "predicted.ttl")
    if state == "complete":
        owlnets.write_back(network, links, store, check=False)
    once = quads(store)
    owlnets.load(store, tmp_path / "predicted.owl")
    assert quads(store) == once
    assert [run.state for run in owlnets.runs(store)] == [state]
