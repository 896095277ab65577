import io
import json
import zipfile

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from owlnets import InputError, read_network
from owlnets.network.schema import AtMost, Chain, Only, Schema
from tests.needs import FIXTURES

VERSION_1 = FIXTURES / "version-1.nets"


def everything(network):
    tables = network.nodes.rows(), network.edges.rows(), network.retired.rows()
    return tables, *map(
        dict, (network.edge_types, network.prefixes, network.relation_labels, network.about)
    )


def with_member(path, name, content):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.namelist():
            new.writestr(member, content if member == name else old.read(member))
    return path


@pytest.mark.parametrize("name", ["a.nets", "A.NETS", "a.nets.gz"])
def test_keeps_everything(varied_network, tmp_path, name):
    varied_network.write(tmp_path / name)
    assert everything(read_network(tmp_path / name)) == everything(varied_network)


def test_a_file_of_version_1_always_opens():
    network = read_network(VERSION_1)
    assert (network.nodes.height, network.edges.height, network.facts().height) == (5, 7, 4)
    assert network.edge_types["treats"].template.inner_nodes == ("_:r",)
    assert network.edge_types["binds"].derived_name == "interacts with"
    assert network.schema == Schema()


def test_keeps_the_schema(varied_network, tmp_path):
    schema = Schema(
        subproperties=(("r", "^s"),),
        chains=(Chain(("r", "s"), "t"),),
        transitive=("t",),
        disjoint_classes=(("A", "B", "C"),),
        only=(Only("A", "r", ("B", "C")),),
        at_most=(AtMost("A", "r", "B", 2),),
        statements=pl.DataFrame(
            {"source": "A", "relation": "is_a", "target": "D", "quantifier": "plain"}
        ),
    )
    varied_network.replace(schema=schema).replace(about={}).write(tmp_path / "a.nets")
    opened = read_network(tmp_path / "a.nets").schema
    assert opened == schema
    assert (opened.only[0].fillers, opened.chains[0].result) == (("B", "C"), "t")


def test_the_same_network_gives_the_same_bytes(varied_network, tmp_path):
    varied_network.write(tmp_path / "a.nets")
    varied_network.replace(edges=varied_network.edges.reverse()).write(tmp_path / "b.nets")
    assert (tmp_path / "a.nets").read_bytes() == (tmp_path / "b.nets").read_bytes()


def test_a_newer_version_asks_for_an_upgrade(tmp_path):
    with pytest.raises(InputError, match=r"version 3.*Upgrade"):
        read_network(with_member(tmp_path / "a.nets", "manifest.json", json.dumps({"version": 3})))


@given(st.floats(0, 0.999))
def test_a_cut_off_file_is_named_so(tmp_path, share):
    whole = VERSION_1.read_bytes()
    (tmp_path / "a.nets").write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(InputError, match="cut off"):
        read_network(tmp_path / "a.nets")


def test_a_zip_bomb_is_refused(tmp_path):
    with pytest.raises(InputError, match="unpacks to more than"):
        read_network(with_member(tmp_path / "a.nets", "manifest.json", b" " * (70 << 20)))


def test_a_parquet_bomb_inside_is_refused(tmp_path):
    bomb = io.BytesIO()
    pl.DataFrame({"iri": ["x" * (70 << 20)]}).write_parquet(bomb, statistics=False)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_network(with_member(tmp_path / "a.nets", "nodes.parquet", bomb.getvalue()))
