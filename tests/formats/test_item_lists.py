"""Gene lists as people save them."""

import pytest

from owlnets import InputError, tables

KNOWN = {"APP", "APOE", "CLU"}.__contains__


@pytest.mark.parametrize(
    "text",
    [
        "APP, APOE, CLU\n",
        "APP APOE CLU",
        "['APP', 'APOE', 'CLU']",
        '"","baseMean","padj"\n"APP",1.5,0.1\n"APOE",2.5,0.2\n"CLU",3.5,0.3\n',
        "gene_id,symbol\nENSG01,APP\nENSG02,APOE\nENSG03,CLU\n",
        "351\tAPP\t5\n348\tAPOE\t2\n1191\tCLU\t1\n",
    ],
)
def test_the_known_names_are_read(tmp_path, text):
    (path := tmp_path / ("genes.csv" if text.count("\n") > 3 else "genes.txt")).write_text(text)
    assert tables.read_items(path, KNOWN) == ["APP", "APOE", "CLU"]


def test_two_columns_of_known_names_need_a_choice(tmp_path):
    (path := tmp_path / "pairs.tsv").write_text("APP\tCLU\nAPOE\tAPP\n")
    with pytest.raises(InputError, match="--columns item="):
        tables.read_items(path, KNOWN)
