"""Each format of a promotion, as a reader that is not ours understands it."""

import csv
import subprocess

import fastobo
import polars as pl
import pytest
from kgcl_schema.grammar.parser import parse as parse_kgcl

import owlnets
from owlnets.errors import InputError, OwlnetsWarning
from owlnets.network.vocabulary import DCTERMS, OBO, OBO_IN_OWL
from tests.needs import java_with_owl_api
from tests.writeback import examples

ONTOLOGY = """ontology: po
[Term]
id: PO:1
name: petal
is_a: PO:2
relationship: part_of PO:3
relationship: grows_by PO:4
relationship: part_of PO:4 {cardinality="2"}
[Term]
id: PO:2
name: organ
[Term]
id: PO:3
name: flower
[Term]
id: PO:4
name: bud
[Term]
id: PO:5
name: sepal
[Typedef]
id: part_of
name: part of
xref: BFO:0000050
[Typedef]
id: grows_by
name: grows by
"""
REVIEWER = 'first "curator", {lab}! \\ 1'
# Prints a file's logical axioms. ROBOT is not packaged for Debian, so for a template it gets each
# cell's class expression, which ROBOT too hands to this parser.
READER = """
import java.io.File;
import java.nio.file.*;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.expression.ShortFormEntityChecker;
import org.semanticweb.owlapi.model.*;
import org.semanticweb.owlapi.util.*;
class Read {
    static OWLOntology load(String path) throws Exception {
        return OWLManager.createOWLOntologyManager()
            .loadOntologyFromOntologyDocument(new File(path));
    }
    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            load(path).logicalAxioms().forEach(axiom -> System.out.println(path + "\\t" + axiom));
        }
        var ontology = load("plants.obo");
        var names = new BidirectionalShortFormProviderAdapter(java.util.Set.of(ontology),
            new ShortFormProvider() {
                public String getShortForm(OWLEntity entity) {
                    String name = entity.getIRI().toString().replaceAll(".*[/#]", "");
                    return name.matches("[A-Z]+_\\\\d+") ? name.replace('_', ':')
                        : "'" + name.replace('_', ' ') + "'";
                }
            });
        var parser = OWLManager.createManchesterParser();
        parser.setOWLEntityChecker(new ShortFormEntityChecker(names));
        for (String line : Files.readAllLines(Path.of("manchester.txt"))) {
            parser.setStringToParse(line);
            System.out.println("robot\\t" + parser.parseAxiom());
        }
    }
}"""


def promoted(folder, count=4):
    (folder / "plants.obo").write_text(ONTOLOGY)
    links = pl.DataFrame(
        {
            "source": "PO:5",
            "target": ["PO:2", "PO:3", "PO:4", "PO:4"],
            "edge_type": ["subclass of", "part of some", "grows by some", "part of exactly 2"],
            "decision": "accepted",
            "reviewer": [REVIEWER, None, None, None],
            "reference": ["PMID:1|PMID:2", "PMID:3", None, None],
        }
    )
    return owlnets.promote(owlnets.decode(folder / "plants.obo"), links.head(count))


def template_of(path):
    """Each row as its ID, and its filled cells with their template strings."""
    with path.open(newline="") as file:
        _, strings, *rows = csv.reader(file, delimiter="\t")
    assert strings[0] == "ID"
    return [
        (row[0], [pair for pair in list(zip(strings, row, strict=True))[1:] if all(pair)])
        for row in rows
    ]


def test_the_owl_api_reads_the_same_axioms_from_each_format(tmp_path):
    java, axioms = java_with_owl_api(), promoted(tmp_path)
    names = ["a.ttl", "a.owl", "a.obo"]
    for name in [*names, "a.robot.tsv"]:
        axioms.write(tmp_path / name)
    lines = [
        f"{subject} SubClassOf {string.removeprefix('SC ').replace('%', cell)}\n"
        for subject, cells in template_of(tmp_path / "a.robot.tsv")
        for string, cell in cells
        if string.startswith("SC ")
    ]
    (tmp_path / "manchester.txt").write_text("".join(lines))
    (tmp_path / "Read.java").write_text(READER)
    printed = subprocess.check_output([*java, "Read.java", *names], cwd=tmp_path, text=True)
    found = {name: set() for name in [*names, "robot"]}
    for name, axiom in (line.split("\t") for line in printed.splitlines()):
        found[name].add(axiom.replace("^^xsd:string", "").replace(OBO, ""))
    quoted = REVIEWER.replace("\\", "\\\\").replace('"', '\\"')
    cited = [f'Annotation(<{OBO_IN_OWL}source> "PMID:{number}") ' for number in (1, 2, 3)]
    expected = {
        "<PO_2>": f'Annotation(<{DCTERMS}contributor> "{quoted}") {cited[0]}{cited[1]}',
        "ObjectSomeValuesFrom(<BFO_0000050> <PO_3>)": cited[2],
        "ObjectSomeValuesFrom(<po#grows_by> <PO_4>)": "",
        "ObjectExactCardinality(2 <BFO_0000050> <PO_4>)": "",
    }
    assert found.pop("robot") == {f"SubClassOf(<PO_5> {parent})" for parent in expected}
    annotated = {f"SubClassOf({notes}<PO_5> {parent})" for parent, notes in expected.items()}
    assert found["a.ttl"] == found["a.owl"] == annotated
    assert found["a.obo"] == {axiom.replace(DCTERMS, OBO_IN_OWL) for axiom in annotated}


def test_in_a_template_the_annotations_follow_their_axiom(tmp_path):
    promoted(tmp_path, 2).write(tmp_path / "a.robot.tsv")
    source, kind = ">A oboInOwl:source SPLIT=|", ("TYPE", "owl:Class")
    reviewer = (f">A {DCTERMS}contributor SPLIT=|", REVIEWER)
    assert template_of(tmp_path / "a.robot.tsv") == [
        ("PO:5", [kind, ("SC BFO:0000050 some %", "PO:3"), (source, "PMID:3")]),
        ("PO:5", [kind, ("SC %", "PO:2"), reviewer, (source, "PMID:1|PMID:2")]),
    ]


def test_fastobo_reads_the_stanzas_and_they_merge_into_the_ontology(tmp_path):
    promoted(tmp_path).write(tmp_path / "a.obo")
    [term] = (f for f in fastobo.load(str(tmp_path / "a.obo")) if str(f.id) == "PO:5")
    assert [clause.raw_value() for clause in term] == [
        "PO:2",
        "BFO:0000050 PO:3",
        "BFO:0000050 PO:4",
        "grows_by PO:4",
    ]
    merged = owlnets.decode([tmp_path / "plants.obo", tmp_path / "a.obo"])
    links = promoted(tmp_path).links.drop("reviewer", "reference")
    assert set(owlnets.diff(tmp_path / "plants.obo", merged, links)["status"]) == {"confirmed"}


def test_the_kgcl_parser_reads_the_commands(tmp_path):
    with pytest.warns(OwlnetsWarning, match="no place for a reviewer"):
        promoted(tmp_path, 3).write(tmp_path / "a.kgcl")
    changes = parse_kgcl((tmp_path / "a.kgcl").read_text().strip())
    assert [(type(c).__name__, c.subject, c.predicate, c.object) for c in changes] == [
        ("EdgeCreation", "PO:5", "obo:po#grows_by", "PO:4"),
        ("EdgeCreation", "PO:5", "BFO:0000050", "PO:3"),
        ("PlaceUnder", "PO:5", "rdfs:subClassOf", "PO:2"),
    ]


def test_a_template_has_rows_for_new_classes_and_for_individuals(tmp_path):
    links = examples.links("cox2 pain meets", "ibuprofen pain treats")
    owlnets.promote(examples.network(), links, accept_all=True).write(tmp_path / "a.robot.tsv")
    rows = template_of(tmp_path / "a.robot.tsv")
    involves, ex = f"SC {examples.EX}involves some %", examples.EX
    (event, first), (same, second), (form, third), (drug, fourth) = rows
    assert (event, first[1], second[1]) == (same, (involves, form), (involves, ex + "pain"))
    assert third[1] == ("SC %", ex + "cox2")
    assert drug == ex + "ibuprofen"
    assert fourth == [("TYPE", "owl:NamedIndividual"), (f"I {ex}treats", ex + "pain")]


@pytest.mark.parametrize(
    ("link", "name"),
    [
        ("cox2 pain meets", "a.obo"),
        ("cox2 pain meets", "a.kgcl"),
        ("ibuprofen pain treats", "a.kgcl"),
        ("pain aspirin report", "a.robot.tsv"),
    ],
)
def test_what_a_format_cannot_say_is_refused_by_name(tmp_path, link, name):
    axioms = owlnets.promote(examples.network(), examples.links(link), accept_all=True)
    with pytest.raises(InputError, match=f"edge type '{link.split()[-1]}' is more than"):
        axioms.write(tmp_path / name)
    assert not (tmp_path / name).exists()
