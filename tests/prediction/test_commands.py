import io

import networkx as nx
import polars as pl
import pytest

from tests.prediction.networks import pharmacy


@pytest.fixture
def net(tmp_path):
    pharmacy().write(tmp_path / "pharmacy.nets")
    return tmp_path / "pharmacy.nets"


def table_of(result):
    return pl.read_csv(io.StringIO(result.stdout), separator="\t")


def test_predict_prints_links_and_says_what_auto_used(cli, net):
    result = cli("predict", net, "--top", 2, "--from", "aspirin", "--edge-type", "targets")
    table = table_of(result)
    assert table.columns[:6] == ["source", "relation", "target", "edge_type", "score", "method"]
    assert set(table.select("source", "target").rows()) == {("d1", "p3"), ("d1", "p4")}
    assert f"auto used {table['method'][0].removeprefix('auto:')}" in result.stderr


def test_written_links_can_be_excluded_and_scored_again(cli, net, tmp_path):
    path = tmp_path / "links.csv"
    cli("predict", net, "--method", "katz", "--top", 2, "-o", path)
    every = table_of(cli("predict", net, "--method", "katz"))
    assert table_of(cli("predict", net, "--method", "katz", "--exclude", path)).equals(every[2:])
    assert (
        table_of(cli("predict", net, "--method", "katz", "--pairs", path))
        .select(every.columns)
        .equals(every[:2])
    )


def test_evaluate_reads_a_plain_edge_list_and_names_the_papers_choice(cli, tmp_path):
    nx.write_edgelist(nx.karate_club_graph(), tmp_path / "club.txt", data=False)
    result = cli(
        "evaluate",
        tmp_path / "club.txt",
        "--paper",
        "--repeats",
        2,
        "--method",
        "l3",
        "--method",
        "katz",
    )
    half = table_of(result).filter(hold_out=0.5).sort("auc")
    assert f"half hidden: {half['method'][-1]}" in result.stderr


@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_mistakes_get_a_message_and_help_lists_the_methods(cli, net, command):
    assert "Did you mean 'jaccard'" in cli(command, net, "--method", "jacard", status=1).stderr
    assert "out.xyz" in cli(command, "absent.nets", "-o", "out.xyz", status=1).stderr
    assert "sorensen" in cli(command, "--help").stdout


@pytest.mark.parametrize("command", ["predict", "evaluate", "stats"])
def test_an_output_never_replaces_the_network(cli, tmp_path, command):
    (path := tmp_path / "edges.tsv").write_text("a\tb\nb\tc\n")
    assert "would be lost" in cli(command, path, "-o", f"{tmp_path}/./edges.tsv", status=1).stderr
    assert path.read_text() == "a\tb\nb\tc\n"


def test_a_list_from_r_keeps_its_own_scores_and_hears_of_an_unknown_type(cli, net, tmp_path):
    (path := tmp_path / "pairs.csv").write_text(
        "source,target,edge_type,score,known\nd1,p3,NA,7,y\nd1,p4,targts,NA,n\n"
    )
    result = cli("predict", net, "--method", "l3", "--pairs", path)
    assert table_of(result)["edge_type", "given_score", "given_known"].rows() == [
        ("targets", 7, "y"),
        (None, None, "n"),
    ]
    assert "to predict: targts." in result.stderr


def test_weighting_with_no_weights_is_said_and_any_top_is_taken(cli, net):
    assert (
        "changes nothing"
        in cli("predict", net, "--method", "l3", "--weighted", "--top", 10**30).stderr
    )


def test_a_terminal_gets_each_path_on_a_line(cli, net, monkeypatch):
    (evidence,) = table_of(cli("predict", net, "--method", "l3", "--top", 1))["evidence"]
    monkeypatch.setattr(
        "click.testing._NamedTextIOWrapper.isatty", lambda self: True, raising=False
    )
    lines = cli("predict", net, "--method", "l3", "--top", 1).stdout.splitlines()
    assert [line.strip() for line in lines if "-[" in line] == evidence.split("; ")
