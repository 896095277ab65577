import csv
import gzip
import io
import zipfile
from contextlib import suppress

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import owlnets
from owlnets import InputError, tables

CLEAN = "source\ttarget\tweight\n007\tNA\t0.5\n1E5\tβ 2\t2\n"
SAVED = {
    "byte-order mark and Windows line ends": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "commas": CLEAN.replace("\t", ","),
    "semicolons and decimal commas": CLEAN.replace("\t", ";").replace("0.5", "0,5"),
    "a separator line": "sep=;\n" + CLEAN.replace("\t", ";"),
    "spaces around cells": CLEAN.replace("\t", " , "),
    "upper-case headings": CLEAN.replace("source\ttarget", "SOURCE\tTarget"),
    "a title and empty rows": "My edges, 2024\n\t\t\n" + CLEAN.replace("\n1", "\n\n1") + "\n\n",
    "comments": '# from "the lab\n' + CLEAN + "# the end\n",
    "a header as a comment": "#" + CLEAN,
    "quoted cells": '"source","target","weight"\n"007","NA",0.5\n"1E5","β 2",2\n',
    "empty columns": CLEAN.replace("\n", "\t\t\n"),
    "no last line end": CLEAN.rstrip(),
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tables.read_table(tmp_path / name, tables.TableSchema())

    return read


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result(read, text):
    table = read(text)
    assert table.cells["source", "target"].rows() == [("007", "NA"), ("1E5", "β 2")]
    assert table.numbers("weight").to_list() == [0.5, 2]


def test_columns_may_be_aligned_by_spaces(read):
    assert read(gzip.compress(b" 1  2\n10 20\n"), "a.TXT.GZ").cells.rows() == [
        ("1", "2"),
        ("10", "20"),
    ]


def test_a_heading_may_come_again_as_a_value(read):
    assert read("source,target,label\na,b,target\n").cells.height == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("source,target\na,b\nc,d,e\n", "line 3: more cells"),
        ('source,target\na,"b\nc,d\n', "line 2: .*quotation mark"),
        (b"source,target\na,\xe9\n", "line 2: this is not UTF-8"),
        ("a,b\n" * 5000 + "," * 5000 + "c", "line 5001: 5,001 cells"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused_by_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_comma_that_may_mark_thousands_is_not_guessed(read):
    with pytest.raises(InputError, match="line 2: weight '1,234' may be thousands"):
        read("source;target;weight\na;b;1,234\n").numbers("weight")


CELLS = st.text("ab1 '\"=+-@#!%,;|\t\né", min_size=1, max_size=6).filter(
    # A cell with a line end and a separator can look just like two rows with stray quotation marks.
    lambda cell: cell == cell.strip() and not ("\n" in cell and set(cell) & set(",\t"))
)


@settings(max_examples=100)
@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4),
    st.sampled_from(["tsv", "csv", "parquet", "csv.gz", "xlsx"]),
)
def test_what_is_written_comes_back(tmp_path, rows, ending):
    tables.write_table(
        pl.DataFrame(rows, ["source", "target"], orient="row"), tmp_path / f"a.{ending}"
    )
    assert tables.read_table(tmp_path / f"a.{ending}", tables.TableSchema()).cells.rows() == rows


def test_a_formula_is_text_to_a_spreadsheet_and_a_number_stays_one(tmp_path):
    tables.write_table(pl.DataFrame({"a": ["=1+1", "@x"], "b": ["-1.5", "-x"]}), tmp_path / "a.csv")
    assert list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))[1:] == [
        ["'=1+1", "-1.5"],
        ["'@x", "'-x"],
    ]


@pytest.mark.parametrize("name", ["a.tsv", "a.parquet"])
def test_a_failure_between_blocks_leaves_no_file(tmp_path, name):
    def blocks():
        yield pl.DataFrame({"a": [1]})
        raise KeyError

    with pytest.raises(KeyError):
        tables.write_blocks(blocks(), tmp_path / name)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.filterwarnings("ignore::owlnets.OwlnetsWarning")
@settings(max_examples=300)
@given(st.lists(st.sampled_from([*'a1 "#!,;|\t\n', "source", "target", "sep=;"]), max_size=14))
def test_any_text_is_read_or_refused(read, pieces):
    with suppress(InputError):
        table = read("".join(pieces))
        assert table.cells.height == len(table.lines)


def parquet(frame):
    frame.write_parquet(content := io.BytesIO(), statistics=False)
    return content.getvalue()


@settings(max_examples=200)
@given(st.integers(1, 250), st.integers(0, 255))
def test_any_damage_to_a_parquet_footer_is_read_or_refused(read, place, byte):
    content = bytearray(parquet(pl.DataFrame({"a": ["x"], "b": [1]})))
    content[-place] = byte
    with suppress(InputError):
        assert read(bytes(content), "a.parquet").has_header


@pytest.mark.parametrize(
    ("value", "rows"), [(True, 20_000_000), ("x" * 20_000, 100_000)], ids=["rows", "text"]
)
def test_a_parquet_bomb_is_refused(read, value, rows):
    with pytest.raises(InputError, match="unpacks to more than"):
        read(parquet(pl.select(a=pl.repeat(value, rows))), "a.parquet")


def test_a_sheet_holds_text_and_no_formula(tmp_path):
    tables.write_table(pl.DataFrame({"=a": ["=1+1", "{=A1}", "http://x.org"]}), tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml")
    assert (sheet.count(b't="s"'), b"<f" in sheet, b"hyperlink" in sheet) == (4, False, False)


def test_text_too_long_for_a_sheet_is_not_cut(tmp_path):
    with pytest.raises(InputError, match="32,767"):
        tables.write_table(pl.DataFrame({"a": ["x" * 40_000]}), tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    "cells",
    [[(0, 0, "a"), (1_000_000, 16_000, "b")], [(row, 0, "x" * 32_000) for row in range(4000)]],
    ids=["corner", "text"],
)
def test_a_sheet_that_unpacks_too_far_is_refused(read, cells):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for cell in cells:
            sheet.write(*cell)
    with pytest.raises(InputError, match="unpacks to more than"):
        read(content.getvalue(), "a.xlsx")


def test_text_that_is_named_as_a_sheet_is_refused(read):
    with pytest.raises(InputError, match=r"is not \.xlsx"):
        read(CLEAN, "a.xlsx")


def test_line_breaks_in_quoted_cells_do_not_hide_the_separator(tmp_path):
    (path := tmp_path / "links.csv").write_text('source,target\n"1\n1","1\na"\n')
    assert owlnets.read_links(path).table.select("source", "target").rows() == [("1\n1", "1\na")]


def test_names_of_several_words_stay_whole_under_a_single_heading(tmp_path):
    (path := tmp_path / "terms.tsv").write_text("name\nleft renal duct\nionocyte, beta\n")
    assert tables.read_names(path)["name"].to_list() == ["left renal duct", "ionocyte, beta"]
