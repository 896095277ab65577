"""One contract, for every kind of source."""

import io

import owlready2
import polars as pl
import pyoxigraph as ox
import pytest
import rdflib

import owlnets
from owlnets.errors import InputError
from owlnets.network.vocabulary import PREDICTED_BY, RDFS, XSD
from owlnets.sources.terms import text_of
from tests.needs import shared
from tests.sources.examples import EX, PREFIXES, RUN, pairs, predicted, run_of, store_of

KINDS = [
    "file",
    "pyoxigraph",
    "folder",
    "rdflib",
    "oxigraph",
    "oxigraph-behind-proxy",
    "union-server",
    "virtuoso",
    "jena",
    "rdf4j",
]


@pytest.fixture(params=KINDS)
def holding(request, tmp_path):
    """Puts TriG text into one kind of source, and opens that."""

    def make(trig, **options):
        kind, path = request.param, tmp_path / "data.trig"
        path.write_text(PREFIXES + trig, "utf-8")
        if kind == "file":
            return owlnets.open(path, **options)
        if kind == "pyoxigraph":
            return owlnets.open(store_of(trig), **options)
        if kind == "folder":
            return owlnets.open(owlnets.load(tmp_path / "store", path).origin, **options)
        if kind == "rdflib":
            return owlnets.open(_dataset(path), **options)
        is_proxied = kind in ("oxigraph-behind-proxy", "union-server")
        server = request.getfixturevalue("oxigraph" if is_proxied else kind).load(path)
        if is_proxied:
            server = request.getfixturevalue("faulty")(server)
        if kind == "union-server":
            server.play = lambda asked: server.forward(_as_union(asked))
        return owlnets.open(server.url, **options)

    return make


def _dataset(path):
    dataset = rdflib.Dataset()
    dataset.parse(path, publicID=rdflib.graph.DATASET_DEFAULT_GRAPH_ID)
    return dataset


def _as_union(request):
    if "FROM" not in request.query:
        request.fields.append(("union-default-graph", ""))
    return request


def test_named_graphs_are_searched_with_no_duplicate_rows(holding):
    source = holding(":a :p :b . :one { :a :p :b . :b :p :c } :two { :c :p :d }")
    assert pairs(source) == ["ab", "bc", "cd"]
    assert pairs(source, ":p+", subject=":a") == ["b", "c", "d"]
    assert source.may_repeat
    assert source.asserted() is None


def test_from_and_graph_still_choose(holding):
    source = holding(":a :p :b . :one { :b :p :c } :two { :c :p :d }")
    assert pairs(source, dataset="FROM :one") == ["bc"]
    body = 'BIND("GRAPH :one {" AS ?text) GRAPH :two { ?s :p ?o }'
    assert source.select(f"{PREFIXES} SELECT ?s ?text {{ {body} }}").rows() == [
        (f"<{EX}c>", '"GRAPH :one {"')
    ]


@pytest.mark.parametrize(
    "data", [":a :p :b .", ":one { :a :p :b }", ":a :p :b . :one { :x :q :y }"]
)
def test_a_run_is_read_and_is_not_asserted(holding, data):
    source = holding(f"{data} {run_of(':b', ':p', ':c')}")
    assert source.runs() == [RUN]
    assert pairs(source) == ["ab", "bc"]
    assert pairs(source.asserted()) == ["ab"]
    assert pairs(source, ":p+", subject=":a") == ["b", "c"]
    assert pairs(source.asserted(), ":p+", subject=":a") == ["b"]
    assert (
        source.asserted().select(f"{PREFIXES} SELECT ?g {{ GRAPH ?g {{ :b :p :c }} }}").is_empty()
    )


def test_runs_join_the_graphs_that_the_query_or_the_user_chose(holding):
    source = holding(f":one {{ :a :p :b }} :two {{ :x :p :y }} {run_of(':b', ':p', ':c')}")
    assert pairs(source, dataset="FROM :one") == ["ab", "bc"]
    assert pairs(source.asserted(), dataset="FROM :one") == ["ab"]
    chosen = owlnets.open(source, graphs=[f"{EX}one"])
    assert pairs(chosen) == pairs(chosen, dataset="FROM :two") == ["ab", "bc"]
    assert pairs(chosen.asserted()) == ["ab"]


def test_a_graph_that_is_not_there_is_refused_by_name(holding):
    with pytest.raises(InputError, match=f"graph {EX}typo"):
        pairs(holding(":one { :a :p :b }", graphs=[f"{EX}typo"]))


def test_predictions_merged_into_the_data_are_not_asserted(holding):
    source = holding(
        f":a :p :b . {predicted(':b', ':p', ':c')} :m :p :a ; <{PREDICTED_BY}> <{RUN}> ."
    )
    assert pairs(source) == ["ab", "bc", "ma"]
    assert pairs(source.asserted()) == ["ab"]
    assert pairs(source.asserted(), ":p+", subject=":a") == ["b"]


@pytest.mark.parametrize(
    "clause", ["{ GRAPH ?g { ?x :p ?y } }", "{ GRAPH :one { ?x :p ?y } }", "FROM :one { ?x :p ?y }"]
)
def test_predictions_merged_into_a_chosen_graph_are_flagged(holding, clause):
    source = holding(f":one {{ :a :p :b . {predicted(':b', ':p', ':c')} }}")
    edges = owlnets.abstract(f"{PREFIXES} SELECT ?x ?y {clause}", source).edges
    assert edges.select("source", "predicted").rows() == [(f"{EX}a", False), (f"{EX}b", True)]


@pytest.mark.parametrize(
    "data", [":one {{ {} }} :two {{ {} }}", ":one {{ {} }} {}", "{} :one {{ {} }}"]
)
def test_a_predicted_triple_that_another_graph_states_is_asserted(holding, data, request):
    if request.node.callspec.params["holding"] in ("union-server", "rdf4j") and data.endswith("{}"):
        pytest.skip("no query sees the default graph apart from the union")
    predictions = predicted(":a", ":p", ":b") + predicted(":b", ":p", ":c")
    source = holding(data.format(predictions, ":a :p :b ."))
    assert pairs(source.asserted()) == ["ab"]


def test_nothing_that_a_merged_run_added_is_asserted(holding):
    links = pl.DataFrame({"source": [f"{EX}b"], "target": [f"{EX}a"], "edge_type": "p some"})
    data = ":a rdfs:subClassOf [ owl:onProperty :p ; owl:someValuesFrom :b ] ."
    data = f"PREFIX rdfs: <{RDFS}> {data} :p a owl:ObjectProperty ."
    owl = owlnets.to_owl(owlnets.decode(store_of(data)), links)
    assert holding(data + owl.turtle()).asserted().triples().height == 4


def test_a_predicted_shortcut_leaves_the_path_beside_it_asserted(holding):
    source = holding(f":a :p :b . :b :p :c . :one {{ :c :p :d }} {predicted(':a', ':p', ':c')}")
    assert pairs(source.asserted(), ":p+", subject=":a") == ["b", "c", "d"]


def test_terms_come_back_in_n_triples_syntax(holding):
    source = holding(r':a :p :b, 7, -1.5, "", "plain", "é 😀"@fr, "t\t\"q\"\n\\u0041\u0001" .')
    rows = source.select(f"{PREFIXES} SELECT ?o ?unbound {{ :a :p ?o }}")
    numbers = {f'"7"^^<{XSD}integer>', f'"-1.5"^^<{XSD}decimal>'}
    assert set(rows["o"]) == {
        f"<{EX}b>",
        '""',
        '"plain"',
        '"é 😀"@fr',
        r'"t\t\"q\"\n\\u0041\u0001"',
        *numbers,
    }
    assert 't\t"q"\n\\u0041\x01' in rows.select(text_of(pl.col("o")))["o"]
    assert rows["unbound"].null_count() == 7


def test_triples_keep_blank_nodes_joined(holding):
    triples = holding(":a :p [ :q :b ] . :one { :b :p :c }").triples()
    assert triples.height == 3
    joined = triples.join(triples, left_on="object", right_on="subject").filter(subject=f"<{EX}a>")
    assert joined["object_right"].to_list() == [f"<{EX}b>"]


def test_most_limits_the_rows_and_no_match_gives_an_empty_table(holding):
    source = holding(":a :p :b, :c, :d .")
    assert source.select(f"{PREFIXES} SELECT DISTINCT ?o {{ ?s :p ?o }} LIMIT 2").height == 2
    assert source.select(f"{PREFIXES} SELECT ?s ?o {{ ?s :q ?o }}").schema == {
        "s": pl.String,
        "o": pl.String,
    }


@pytest.mark.parametrize("kind", ["file", "folder", "rdflib", "owlready2", "oxigraph", "virtuoso"])
def test_the_published_angiogenesis_network_comes_out_exactly(kind, request, tmp_path):
    folder = shared("angiogenesis")
    source = folder / "kb.nt.gz"
    if kind == "folder":
        source = owlnets.load(tmp_path / "store", source).origin
    elif kind in ("oxigraph", "virtuoso"):
        source = request.getfixturevalue(kind).load(source).url
    elif kind != "file":
        source = _object_of(kind, owlnets.open(source).store())
    network = owlnets.abstract(folder / "angiogenesis.rq", source)
    published = pl.read_csv(folder / "expected-edges.tsv.gz", separator="\t")
    assert sorted(network.edges.select(published.columns).rows()) == sorted(published.rows())
    assert (network.nodes.height, network.edges.height) == (2926, 9549)


def _object_of(kind, store):
    text = store.dump(format=ox.RdfFormat.N_TRIPLES, from_graph=ox.DefaultGraph())
    if kind == "rdflib":
        return rdflib.Graph().parse(data=text, format="nt")
    return (
        owlready2.World().get_ontology(f"{EX}kb").load(fileobj=io.BytesIO(text), format="ntriples")
    )
