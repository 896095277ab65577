import gzip
import os

import pyoxigraph as ox
import pytest
import rdflib
from rdflib.compare import isomorphic

from owlnets.errors import InputError, OwlnetsWarning
from owlnets.network.vocabulary import RDF, XSD
from owlnets.sources.files import RdfFiles
from tests.needs import FIXTURES

PLANTS = rdflib.Graph().parse(FIXTURES / "plant-anatomy.ttl")
ROOT = f'<rdf:RDF xmlns:rdf="{RDF}" xmlns:e="http://e/">\n'


def saved(folder, name, content):
    data = content.encode() if isinstance(content, str) else content
    (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return folder / name


def as_table(path):
    return RdfFiles([path]).triples().rows()


def as_store(path):
    RdfFiles([path]).load_into(store := ox.Store())
    return [tuple(map(str, quad.triple)) for quad in store]


both_ways = pytest.mark.parametrize("read", [as_table, as_store])


@both_ways
@pytest.mark.parametrize(
    ("name", "syntax"),
    [
        *[
            ("a.ttl", "turtle"),
            ("A.NT.gz", "nt"),
            ("a.trig", "trig"),
            ("a.rdf.gz", "xml"),
            ("a.jsonld", "json-ld"),
        ],
        *[("a.owl", "turtle"), ("a.owl", "xml"), ("a.owl", "nt"), ("a.json", "json-ld")],
    ],
)
def test_each_syntax_as_windows_saves_it(read, name, syntax, tmp_path):
    path = saved(tmp_path, name, "\ufeff" + PLANTS.serialize(format=syntax).replace("\n", "\r\n"))
    # A store keeps every kind of integer as xsd:integer.
    lines = "".join(" ".join(row) + " .\n" for row in read(path)).replace(
        "#integer", "#nonNegativeInteger"
    )
    assert isomorphic(rdflib.Graph().parse(data=lines, format="nt"), PLANTS)


def test_named_graphs_stay_in_a_store_and_merge_in_the_table(tmp_path):
    files = RdfFiles(
        [saved(tmp_path, "a.nq", '<a:s> <a:p> "x\\" <a:y> ."@en <a:g> .\n<a:s> <a:p> <a:o> .\n')]
    )
    files.load_into(store := ox.Store())
    assert files.has_named_graphs
    assert list(store.named_graphs()) == [ox.NamedNode("a:g")]
    assert files.triples()["object"].to_list() == ['"x\\" <a:y> ."@en', "<a:o>"]


def test_files_share_no_blank_node_and_the_first_prefix_wins(tmp_path):
    paths = [
        saved(tmp_path, f"{n}.ttl", f"@prefix e: <http://e/{n}/> . _:x <a:p> <a:o> .")
        for n in range(2)
    ]
    files = RdfFiles([*paths, paths[0]])
    files.load_into(store := ox.Store())
    assert files.triples()["subject"].n_unique() == len(store) == 2
    assert files.prefixes == {"e": "http://e/0/"}


@both_ways
def test_a_relative_iri_does_not_tell_the_folder(read, tmp_path):
    assert read(saved(tmp_path, "my kb.ttl.gz", "<#s> <a:p> <o> .")) == [
        ("<file:///my%20kb.ttl#s>", "<a:p>", "<file:///o>")
    ]


@pytest.mark.parametrize("encoding", ["UTF-8", "ISO-8859-1", "UTF-16"])
def test_xml_in_its_declared_encoding_with_entities(encoding, tmp_path):
    text = f"""<?xml version="1.0" encoding="{encoding}"?><!-- <a> -->
        <!DOCTYPE rdf:RDF [ <!ENTITY e 'http://e/'> <!-- <!ENTITY e "no"> --> <!ENTITY s "&e;s"> ]>
        {ROOT}<rdf:Description rdf:about="&s;">
        <e:p>é\r\n<![CDATA[<b>]]></e:p></rdf:Description></rdf:RDF><!--x-->"""
    assert as_table(saved(tmp_path, "a.owl", text.encode(encoding))) == [
        ("<http://e/s>", "<http://e/p>", '"é\\n<b>"')
    ]


LAUGHS = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(12))
REFUSED = {
    "a.ttl, line 2.*@prefix e:": ("a.ttl", "<a:s> <a:p> <a:o> .\ne:s <a:p> <a:o> ."),
    "line 1.*cut off": ("a.ttl", "<a:s> <a:p> "),
    "line 3: the XML is cut off": ("a.owl", ROOT + '<e:A rdf:about="a:s"/>\n'),
    "line 2.*mismatched tag": ("a.owl", ROOT + "<e:A></e:B></rdf:RDF>"),
    "line 2.*%20": ("a.ttl", "<a:s> <a:p> 1 .\n<http://e/a b> <a:p> 1 ."),
    "entities past": ("a.owl", f'<!DOCTYPE r [<!ENTITY a0 "ha">{LAUGHS}]>{ROOT}</rdf:RDF>'),
    "entities expand": (
        "a.owl",
        f'<!DOCTYPE r [<!ENTITY a "{"x" * 90_000}">]>{ROOT}{"&a;" * 9_000}</rdf:RDF>',
    ),
    "names another file": (
        "a.owl",
        f'<!DOCTYPE r [<!ENTITY a SYSTEM "other.txt">]>{ROOT}</rdf:RDF>',
    ),
    "not well-formed": ("a.owl", f'{ROOT}<!DOCTYPE r [<!ENTITY a0 "ha">{LAUGHS}]></rdf:RDF>'),
    "elements nest more than": (
        "a.owl",
        ROOT + "<e:A><e:p>" * 5_000 + "</e:p></e:A>" * 5_000 + "</rdf:RDF>",
    ),
    "nests more than": ("a.jsonld", '{"a:p":' * 5_000 + "1" + "}" * 5_000),
    "triple terms nest": (
        "a.ttl",
        "<a:s> <a:p> " + "<<( <a:s> <a:p> " * 50_000 + "1" + " )>>" * 50_000 + " .",
    ),
    "Paste the context": ("a.jsonld", '{"@context": "urn:example:context", "@id": "a:s"}'),
    "web page": ("a.owl", "\n<!DOCTYPE html>\n<html>"),
    "not an RDF or OBO extension": ("a.csv", "a,b"),
    "Add .gz": ("a.ttl", gzip.compress(b"")),
    "UTF-16": ("a.ttl", "<a:s> <a:p> 1 .".encode("utf-16")),
    "as UTF-8": ("a.ttl", '<a:s> <a:p> "é" .'.encode("latin-1")),
}


@both_ways
@pytest.mark.parametrize("message", REFUSED)
def test_a_refusal_names_the_cause(read, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, *REFUSED[message]))


def test_xml_cut_off_anywhere_is_refused(tmp_path):
    text = (
        ROOT + '<!-- </rdf:RDF> --><e:A rdf:about="a:s"><e:p>x/></e:p><e:q rdf:resource="a:o"/>'
        "</e:A></rdf:RDF>"
    )
    for end in range(len("<rdf:RDF "), len(text)):
        with pytest.raises(InputError):
            as_table(saved(tmp_path, "a.rdf", text[:end]))


@both_ways
def test_turtle_cut_off_inside_a_statement_is_refused(read, tmp_path):
    head, statement = (
        "@prefix : <a:> .\n",
        ':s :p :long, "x. y"@en ; :q [ :r ( :a <a:b.c> ) ], """a\nb""" .',
    )
    for end in range(1, len(statement)):
        with pytest.raises(InputError):
            read(saved(tmp_path, "a.ttl", head + statement[:end]))


def test_tags_in_a_long_comment_do_not_count(tmp_path):
    body = (
        '<e:A rdf:about="a:s"><e:p>x</e:p></e:A>' * 5_000 + "<!--" + "</e:A> <e:B>" * 30_000 + "-->"
    )
    assert len(as_table(saved(tmp_path, "a.rdf", ROOT + body * 2 + "</rdf:RDF>"))) == 20_000
    with pytest.raises(InputError, match="cut off"):
        as_table(saved(tmp_path, "a.rdf", ROOT + body * 2))


@both_ways
def test_an_empty_or_odd_language_tag_is_read(read, tmp_path):
    def file(*tags):
        values = "".join(f"<e:p {tag}>x{n}</e:p>" for n, tag in enumerate(tags))
        return saved(tmp_path, "a.owl", f'{ROOT}<e:A rdf:about="a:s">{values}</e:A></rdf:RDF>')

    assert read(file('xml:lang=""', 'xml:lang="en_US"')) == read(file("", 'xml:lang="en-us"'))


@both_ways
def test_a_malformed_link_in_a_value_is_read_as_text(read, tmp_path):
    with pytest.warns(OwlnetsWarning, match="read as text: http://e/a b"):
        found = read(saved(tmp_path, "a.ttl", "<a:s> <a:p> <a:o>, <http://e/a b> ."))
    assert found == read(
        saved(tmp_path, "a.ttl", f'<a:s> <a:p> <a:o>, "http://e/a b"^^<{XSD}anyURI> .')
    )
    with pytest.raises(InputError, match="'a:t u' is not an IRI"):
        read(saved(tmp_path, "a.ttl", "<a:s> <a:p> <http://e/a b> . <a:t u> <a:p> <a:o> ."))
    with pytest.raises(InputError, match="line 1"):
        read(saved(tmp_path, "a.ttl", "<a:s> <a:p> <a:o .\n<a:t> ."))


@both_ways
@pytest.mark.parametrize(
    ("name", "encoded"),
    [("t#u#v", "t#u%23v"), ("a b", "a%20b"), ("5%", "5%25"), ("a[1]", "a%5B1%5D")],
)
def test_a_name_that_is_no_iri_is_encoded_wherever_it_stands(read, name, encoded, tmp_path):
    def file(local):
        link = f'<e:A rdf:about="a:s"><e:p rdf:resource="http://e/{local}"/></e:A>'
        return saved(
            tmp_path, "a.owl", f'{ROOT}{link}<e:A rdf:about="http://e/{local}"/></rdf:RDF>'
        )

    with pytest.warns(OwlnetsWarning, match="percent-encoded"):
        assert sorted(read(file(name))) == sorted(read(file(encoded)))


@both_ways
@pytest.mark.parametrize(
    ("link", "node"),
    [
        ('nodeID="_:g1"', 'nodeID="_:g1"'),
        ("nodeID='17'", 'nodeID="17"'),
        ('resource="_:g1"', 'nodeID="g1"'),
        ('resource="#1st"', 'ID="1st"'),
    ],
)
def test_a_node_id_that_is_no_xml_name_still_joins(read, link, node, tmp_path):
    text = f'{ROOT}<e:A rdf:about="a:s"><e:p rdf:{link}/></e:A><e:B rdf:{node}/></rdf:RDF>'
    triples = [tuple(map(str, triple)) for triple in read(saved(tmp_path, "a.owl", text))]
    (linked,) = (value for _, predicate, value in triples if predicate == "<http://e/p>")
    assert (linked, f"<{RDF}type>", "<http://e/B>") in triples


@both_ways
def test_xml_is_read_under_another_syntax_s_extension(read, tmp_path):
    text = f'<?xml version="1.0"?>{ROOT}<e:A rdf:about="a:s"/></rdf:RDF>'
    assert read(saved(tmp_path, "a.ttl", text)) == read(saved(tmp_path, "a.rdf", text))


@both_ways
def test_a_cut_off_gzip_is_refused(read, tmp_path):
    lines = "".join(f"<a:s> <a:p> <a:o{n}> .\n" for n in range(100_000))
    (tmp_path / "a.nt.gz").write_bytes(gzip.compress(lines.encode(), 1)[:-100])
    with pytest.raises(InputError, match="cut off"):
        read(tmp_path / "a.nt.gz")


def test_a_missing_file_is_refused_at_once(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent"):
        RdfFiles([tmp_path / "absent.ttl"])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_since_a_second_read_would_miss_its_start(tmp_path):
    os.mkfifo(tmp_path / "piped.nt")
    with pytest.raises(InputError, match="is a pipe"):
        RdfFiles([tmp_path / "piped.nt"])
