"""Decoding passes over the OBO clauses that the chosen metadata does not need."""

import pytest

from owlnets import InputError, decode

TEXT = """[Typedef]
id: regulates
xref: RO:0002211

[Term]
id: X:1
name: one
synonym: "first" EXACT []

[Term]
id: X:2
def: "The second." []
xref: Y:2
comment: A note.
relationship: regulates X:1
name: two
"""


@pytest.mark.parametrize("column", ["synonyms", "definition", "xrefs"])
def test_less_metadata_gives_the_same_edges_and_columns(tmp_path, column):
    (path := tmp_path / "x.obo").write_text(TEXT)
    whole, part = decode(path), decode(path, metadata=column)
    assert part.edges.equals(whole.edges)
    assert part.edges["relation"].item().endswith("RO_0002211")
    assert part.nodes["label", column].equals(whole.nodes["label", column])


def test_a_file_cut_off_in_an_unread_clause_is_refused(tmp_path):
    (path := tmp_path / "x.obo").write_text(TEXT + 'def: "The sec')
    with pytest.raises(InputError, match="cut off"):
        decode(path, metadata=False)
