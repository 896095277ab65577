"""Decoding a generated ontology of five million triples, beside merely iterating it with
`pyoxigraph.parse`.

Each class has a label, a definition, a synonym, an identifier, one or two parents and up to two
existential restrictions, and one in four is defined by an intersection. So two triples in three are
logic, where the Sequence Ontology has one in seven. The same triples are read as RDF/XML and as
N-Triples. Each time is one run in this process, with default options; memory is the peak of the
command, which also writes the network.
"""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyoxigraph as ox

from benchmarks.harness import Figure, process
from benchmarks.topics.decode import beside_parsing
from owlnets.network.vocabulary import OBO, OBO_IN_OWL, OWL, RDF, RDFS

RELATIONS = 20


def _restriction(draw: random.Random, below: int) -> str:
    return (
        f'<owl:Restriction><owl:onProperty rdf:resource="{OBO}GENR_{draw.randrange(RELATIONS)}"/>'
        f'<owl:someValuesFrom rdf:resource="{OBO}GEN_{draw.randrange(below):07}"/>'
        "</owl:Restriction>"
    )


def _described(draw: random.Random, number: int) -> tuple[str, int]:
    """A class as RDF/XML, and how many triples that is."""
    parents = {draw.randrange(number) for _ in range(draw.choice((1, 1, 2)))}
    restrictions, defined = draw.randrange(3), draw.random() < 0.25
    lines = [
        f'<owl:Class rdf:about="{OBO}GEN_{number:07}">',
        f"<rdfs:label>generated term {number}</rdfs:label>",
        f"<obo:IAO_0000115>A term that the generator made at step {number}, defined at some "
        "length.</obo:IAO_0000115>",
        "<oio:hasExactSynonym>term number "
        f"{number}</oio:hasExactSynonym><oio:id>GEN:{number:07}</oio:id>",
        *(f'<rdfs:subClassOf rdf:resource="{OBO}GEN_{parent:07}"/>' for parent in parents),
        *(
            f"<rdfs:subClassOf>{_restriction(draw, number)}</rdfs:subClassOf>"
            for _ in range(restrictions)
        ),
    ]
    if defined:
        genus = f'<rdf:Description rdf:about="{OBO}GEN_{min(parents):07}"/>'
        members = (
            f'<owl:intersectionOf rdf:parseType="Collection">{genus}{_restriction(draw, number)}'
        )
        lines.append(
            f"<owl:equivalentClass><owl:Class>{members}</owl:intersectionOf></owl:Class></owl:equivalentClass>"
        )
    return "\n".join([*lines, "</owl:Class>\n"]), 5 + len(parents) + 4 * restrictions + 10 * defined


def generate(path: Path, triples: int) -> None:
    draw, written, number = random.Random(0), 0, 0
    namespaces = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "obo": OBO, "oio": OBO_IN_OWL}
    with path.open("w", encoding="utf-8") as file:
        file.write(
            "<rdf:RDF "
            + " ".join(f'xmlns:{name}="{iri}"' for name, iri in namespaces.items())
            + ">\n"
        )
        file.writelines(
            f'<owl:ObjectProperty rdf:about="{OBO}GENR_{each}"/>\n' for each in range(RELATIONS)
        )
        while written < triples:
            text, size = _described(draw, number := number + 1)
            file.write(text)
            written += size
        file.write("</rdf:RDF>\n")


def measure(quick: bool) -> Iterator[Figure]:
    triples = 200_000 if quick else 5_000_000
    with tempfile.TemporaryDirectory() as folder:
        xml, lines = Path(folder, "generated.rdf"), Path(folder, "generated.nt")
        generate(xml, triples)
        ox.serialize(ox.parse(path=xml), lines)
        yield beside_parsing(f"decode {triples:,} triples, RDF/XML", xml, repeats=1)
        yield beside_parsing(f"decode {triples:,} triples, N-Triples", lines, repeats=1)
        elapsed, peak = process(
            "-m", "owlnets", "decode", xml, "-o", Path(folder, "generated.nets")
        )
        yield Figure(f"owlnets decode, {triples:,} triples of RDF/XML", elapsed)
        yield Figure(f"owlnets decode, {triples:,} triples of RDF/XML: peak memory", peak, "GB")
