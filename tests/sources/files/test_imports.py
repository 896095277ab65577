import pyoxigraph as ox
import pytest

from owlnets.errors import OwlnetsWarning
from owlnets.network.vocabulary import OWL
from owlnets.sources.files import RdfFiles

pytestmark = pytest.mark.filterwarnings("error::owlnets.errors.OwlnetsWarning")


def ontology(path, name, *imports):
    path.parent.mkdir(exist_ok=True)
    links = "".join(f" ; owl:imports <http://example.org/{other}>" for other in imports)
    path.write_text(
        f"@prefix owl: <{OWL}> . <http://example.org/{name}> a owl:Ontology{links} . _:x <a:in> "
        f"<a:{name}> ."
    )
    return path


def in_table(files):
    return files.triples().filter(predicate="<a:in>").select("subject", "object").rows()


def in_store(files):
    files.load_into(store := ox.Store())
    return [(quad.subject, str(quad.object)) for quad in store if quad.predicate.value == "a:in"]


@pytest.fixture(params=[in_table, in_store])
def read(request):
    def names(*paths, imports=True):
        found = request.param(RdfFiles(paths, imports=imports))
        assert len({blank for blank, _ in found}) == len(found)
        return sorted(name[3:-1] for _, name in found)

    return names


def test_a_catalog_leads_to_imports_of_imports_and_a_cycle_ends(read, tmp_path):
    (tmp_path / "catalog-v001.xml").write_text(
        """<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
        <group xml:base="my%20parts/"><uri name="http://example.org/b" uri="one.ttl"/></group>
        <rewriteURI uriStartString="http://example.org/c/" rewritePrefix="more/"/></catalog>"""
    )
    ontology(tmp_path / "my parts" / "one.ttl", "b", "c/two.ttl", "a")
    ontology(tmp_path / "more" / "two.ttl", "c", "b")
    main = ontology(tmp_path / "main.ttl", "a", "b")
    assert read(main) == ["a", "b", "c"]
    assert read(main, imports=False) == ["a"]


def test_a_neighbour_is_found_by_its_iri_or_else_its_name(read, tmp_path):
    ontology(tmp_path / "b.ttl", "unrelated")
    ontology(tmp_path / "renamed.ttl", "b")
    ontology(tmp_path / "imports" / "c.ttl", "c-released")
    assert read(ontology(tmp_path / "main.ttl", "a", "b", "c.owl")) == ["a", "b", "c-released"]


def test_an_import_that_the_user_names_is_read_once(read, tmp_path):
    assert read(
        ontology(tmp_path / "main.ttl", "a", "b"), ontology(tmp_path / "far" / "x.ttl", "b")
    ) == ["a", "b"]


def test_an_import_without_a_copy_is_named(read, tmp_path):
    with pytest.warns(OwlnetsWarning, match="http://example.org/b, http://example.org/c"):
        assert read(ontology(tmp_path / "main.ttl", "a", "b", "c")) == ["a"]
