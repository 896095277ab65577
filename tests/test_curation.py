"""A curator's days, from the command line and a spreadsheet."""

import io

import openpyxl
import polars as pl
import pytest

import owlnets

PARTS = ("petal", "sepal", "stamen", "carpel", "nectary")


def term(number, name, *parents):
    clauses = "".join(f"relationship: part_of PO:{parent}\n" for parent in parents)
    return f'[Term]\nid: PO:{number}\nname: {name}\ndef: "What a {name} is." []\n{clauses}\n'


@pytest.fixture(autouse=True)
def plants(tmp_path, monkeypatch, cli):
    """Each organ is part of two of five flowers."""
    monkeypatch.chdir(tmp_path)
    flowers = [term(10 + number, f"flower {number}") for number in range(5)]
    organs = [term(n + 1, name, 10 + n, 10 + (n + 1) % 5) for n, name in enumerate(PARTS)]
    relation = "[Typedef]\nid: part_of\nname: part of\nxref: BFO:0000050\n"
    (tmp_path / "old.obo").write_text("ontology: po\n\n" + "".join([*organs, *flowers, relation]))
    cli("decode", "old.obo", "-o", "old.nets")


def predict(cli, *more, status=0):
    options = ("--method", "katz", "--top", 4, "--no-accuracy")
    return cli("predict", "old.nets", *options, *more, status=status)


def fill_in(rows):
    """Types into the first undecided rows of the sheet, as a curator would."""
    book = openpyxl.load_workbook("review.xlsx")
    header, *lines = book.active.iter_rows()
    cells = [dict(zip((cell.value for cell in header), line, strict=True)) for line in lines]
    for row, typed in zip((row for row in cells if not row["decision"].value), rows, strict=False):
        for name, value in typed.items():
            row[name].value = value
    book.save("review.xlsx")


def table(result):
    return pl.read_csv(io.StringIO(result.stdout), separator="\t")


def test_links_are_reviewed_over_two_days_promoted_and_confirmed(cli):
    predict(cli, "-o", "review.xlsx")
    accepted = {"decision": "Accepted", "reviewer": "curator 1", "reference": "PMID:1"}
    fill_in([accepted, {"decision": "rejected", "note": "not"}])
    first_day = owlnets.read_links("review.xlsx").table

    predict(cli, "--exclude", "review.xlsx", "-o", "review.xlsx")
    second_day = owlnets.read_links("review.xlsx").table
    assert second_day[:2].equals(first_day[:2])
    assert second_day.n_unique(["source", "target"]) == second_day.height == 6
    fill_in([{"decision": "yes"}])

    cli("load", "store", "old.obo")
    assert "Wrote 5 links" in cli("write-back", "old.nets", "review.xlsx", "store").stderr
    before = table(cli("diff", "old.nets", "store", "--links", "review.xlsx"))
    assert set(before["status"]) == {"open"}
    run = cli("promote", "old.nets", "review.xlsx", "store").stdout.strip()
    cli("promote", "old.nets", "review.xlsx", "-o", "accepted.obo")
    for release in (["store"], ["old.obo", "accepted.obo"]):
        cli("decode", *release, "-o", "new.nets")
        result = cli("diff", "old.nets", "new.nets", "--links", "review.xlsx")
        assert table(result).filter(status="confirmed")["decision"].to_list() == ["accepted"] * 2
        assert result.stderr.startswith("Of 2 accepted links: 2 confirmed.\nOf 1 rejected link")
    assert cli("diff", "old.nets", "new.nets").stderr == "2 edges added.\n"
    cli("undo", "store", run)
    assert table(cli("diff", "old.nets", "store", "--links", "review.xlsx")).equals(before)


def test_the_sheet_starts_with_words_and_reads_back_whole(cli):
    for name in ("review.xlsx", "links.tsv"):
        predict(cli, "-o", name)
    sheet = openpyxl.load_workbook("review.xlsx").active
    header, first = list(sheet.values)[:2]
    assert " ".join(header[:10]) == (
        "source_label relation_label target_label source_definition target_definition "
        "score decision reviewer reference note"
    )
    assert first[3] == f"What a {first[0]} is."
    assert first[5] == float(f"{first[5]:.3g}")
    assert sheet.data_validations.dataValidation[0].formula1 == '"accepted,rejected"'
    plain, read = owlnets.read_links("links.tsv"), owlnets.read_links("review.xlsx")
    assert read.table.select(plain.table.columns).equals(plain.table)
    assert read.parameters == plain.parameters
    fill_in([{"score": 0.5}])
    assert owlnets.read_links("review.xlsx").table["score"][0] == 0.5


def test_a_sheet_with_no_decision_yet_excludes_nothing(cli):
    predict(cli, "-o", "review.xlsx")
    again = table(predict(cli, "--exclude", "review.xlsx"))
    assert again[:, :3].equals(owlnets.read_links("review.xlsx").table[:, :3])


def test_a_new_list_never_replaces_a_review(cli, tmp_path):
    review = tmp_path / "review.csv"
    review.write_text("Source;Target;Decision;Note;mine\nPO:1;PO:13;reject;;x\nPO:2;PO:14;;ask;y\n")
    assert "keeps its 2 reviewed rows" in predict(cli, "-o", review).stderr
    kept = owlnets.read_links(review).table.select("decision", "note", "mine").rows()
    assert kept[:3] == [("rejected", None, "x"), (None, "ask", "y"), (None, None, None)]
    review.write_text("source,target,decision\nPO:1,PO:13,perhaps\n")
    assert "line 2: decision 'perhaps'" in predict(cli, "-o", review, status=1).stderr
    assert review.read_text().endswith("perhaps\n")


def test_decisions_under_another_heading_still_count(cli, tmp_path):
    (tmp_path / "a.csv").write_text("source,target,ok\nPO:1,PO:13,accepted\nPO:1,PO:12,Rejected\n")
    written = cli("to-owl", "old.nets", "a.csv").stdout
    assert ("PO_13" in written, "PO_12" in written) == (True, False)
