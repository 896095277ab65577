"""Generated queries with knowledge bases for them, and the edges that they should give, worked out
without owlnets."""

import itertools
from dataclasses import dataclass, replace

import rdflib
from hypothesis import assume
from hypothesis import strategies as st

EX = "http://example.org/"
PROLOGUE = f"""PREFIX ex: <{EX}> PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
"""
SOME = "{a} rdfs:subClassOf {x} . {x} owl:onProperty {p} . {x} owl:someValuesFrom {b}"
FAN = (
    "{x} rdfs:subClassOf {y} . {x} rdfs:subClassOf {z} . {y} owl:onProperty {p} . {y} "
    "owl:someValuesFrom {a} . "
    "{z} owl:onProperty {q} . {z} owl:someValuesFrom {b}"
)
ALIKE = FAN.replace("{q}", "{p}")
STATEMENT = "{x} rdf:subject {a} . {x} rdf:predicate {p} . {x} rdf:object {b}"
CHAIN = SOME.replace("{b}", "{y}") + " . {y} owl:onProperty {q} . {y} owl:someValuesFrom {b}"
LISTED = (
    "{a} owl:equivalentClass {y} . {y} owl:intersectionOf {z} . {z} rdf:first {x} . "
    "{z} rdf:rest rdf:nil"
)

# How the query says it, how the data says it, and the edges as (source, relation, target).
SHAPES = {
    "plain": ("{a} {p} {b}", "{a} {p} {b}", ["a p b"]),
    "inverse": ("{b} ^{p} {a}", "{a} {p} {b}", ["a p b"]),
    "closure": ("{a} {p}+ {b}", "{a} {p} {b}", ["a p b"]),
    "sequence": ("{a} {p}/{q} {b}", "{a} {p} {x} . {x} {q} {b}", ["a p/q b"]),
    "some": (SOME, SOME, ["a p b"]),
    "brackets": (
        "{a} rdfs:subClassOf [ owl:onProperty {p} ; owl:someValuesFrom {b} ]",
        SOME,
        ["a p b"],
    ),
    "variable property": (
        SOME.replace("{p}", "{v}") + " . VALUES {v} {{ {p} {q} }}",
        SOME,
        ["a v b"],
    ),
    "fan": (FAN, FAN, ["a q b"]),
    "alike legs": (ALIKE, ALIKE, ["a p b", "b p a"]),
    "statement": (STATEMENT, STATEMENT, ["a p b"]),
    "chain": (CHAIN, CHAIN, ["a p/q b"]),
    "list": (
        "{a} owl:equivalentClass/owl:intersectionOf/rdf:rest*/rdf:first {x} . "
        + SOME.split(" . ", 1)[1],
        LISTED + " . " + SOME.split(" . ", 1)[1],
        ["a p b"],
    ),
}


@dataclass(frozen=True)
class Link:
    number: int
    shape: str
    start: int
    end: int

    @property
    def names(self):
        own = {name: f"?{name}{self.number}" for name in "xyzv"}
        return own | {
            "a": f"?n{self.start}",
            "b": f"?n{self.end}",
            "p": f"ex:p{self.number}",
            "q": f"ex:q{self.number}",
        }

    def patterns(self):
        return SHAPES[self.shape][0].format(**self.names).split(" . ")

    def facts(self, source, target, number, blank):
        inner = {name: f"{'_' if blank else 'ex'}:{name}{number}" for name in "xyz"}
        return (
            SHAPES[self.shape][1]
            .format(**self.names | inner | {"a": source, "b": target})
            .split(" . ")
        )

    def edges(self, row):
        def value(name):
            term = self.names[name]
            return str(row[term[1:]]) if term.startswith("?") else term.replace("ex:", EX)

        # The end that is selected first is the source of a fan.
        is_turned = self.shape == "fan" and self.start > self.end
        for edge in ["b p a"] if is_turned else SHAPES[self.shape][2]:
            source, relation, target = edge.split()
            yield value(source), " / ".join(map(value, relation.split("/"))), value(target)


@dataclass(frozen=True)
class Case:
    """`parts` holds (how it is wrapped, its links).

    `concepts` is what the data says apart from the edges.
    """

    parts: tuple
    concepts: tuple
    facts: tuple
    # For a CONSTRUCT query, the two ends that each triple of the head joins.
    head: tuple = ()

    def query(self, order=lambda items: items, witnesses=False):
        def group(link):
            witness = [f"BIND(1 AS ?seen{link.number})"] if witnesses else []
            return " . ".join([*order(link.patterns()), *witness])

        required, optional = ["?n0 a ex:Concept"], []
        for wrapping, links in self.parts:
            if wrapping == "required":
                required += [f"{{ {group(links[0])} }}"] if witnesses else links[0].patterns()
            elif wrapping == "union":
                required.append(" UNION ".join(f"{{ {group(link)} }}" for link in links))
            else:
                optional.append(f"OPTIONAL {{ {group(links[0])} }}")
        shown = "*" if witnesses else " ".join(f"?n{n}" for n in range(len(self.parts) + 1))
        triples = " . ".join(f"?n{a} ex:r{n} ?n{b}" for n, (a, b) in enumerate(self.head))
        form = f"CONSTRUCT {{ {triples} }}" if self.head and not witnesses else f"SELECT {shown}"
        return f"{PROLOGUE} {form} {{ {' . '.join([*order(required), *optional])} }}"

    def turtle(self, order=lambda items: items, edges=True):
        return PROLOGUE + "".join(
            f"{line} .\n" for line in order([*self.concepts, *(self.facts if edges else ())])
        )

    def expected_edges(self):
        """By rdflib's own engine."""
        graph = rdflib.Graph().parse(data=self.turtle(), format="turtle")
        rows = graph.query(self.query(witnesses=True))
        if self.head:
            return {
                (str(row[f"n{a}"]), f"{EX}r{n}", str(row[f"n{b}"]))
                for row in rows
                for n, (a, b) in enumerate(self.head)
                if {f"n{a}", f"n{b}"} <= row.asdict().keys()
            }
        links = [link for _, links in self.parts for link in links]
        return {
            edge
            for row in rows
            for link in links
            if f"seen{link.number}" in row.asdict()
            for edge in link.edges(row)
        }


@st.composite
def cases(draw):
    """A tree of links from ?n0. Each variable has concepts of its own, some of them shared with the
    next."""
    numbers, parts, facts = itertools.count(), [], []
    blank, anchors = draw(st.booleans()), [0]
    concept = st.integers(0, 3).map(lambda n: f"ex:c{n}")
    for fresh in range(1, draw(st.integers(2, 4))):
        wrapping = draw(st.sampled_from(["required", "required", "optional", "union"]))
        ends = draw(st.permutations([draw(st.sampled_from(anchors)), fresh]))
        shapes = [draw(st.sampled_from(list(SHAPES))) for _ in range(1 + (wrapping == "union"))]
        links = [Link(next(numbers), shape, *ends) for shape in shapes]
        parts.append((wrapping, tuple(links)))
        anchors += [] if wrapping == "optional" else [fresh]
        for link in links:
            for source, target in draw(
                st.lists(st.tuples(concept, concept), min_size=2, max_size=6)
            ):
                facts += link.facts(source, target, next(numbers), blank)
    concepts = [
        line
        for n in range(3)
        for line in (f"ex:c{n} a ex:Concept", f'ex:c{n} rdfs:label "concept {n}"')
    ]
    return Case(tuple(parts), tuple(concepts), tuple(facts))


@st.composite
def constructs(draw, writable=False):
    """A case whose head has each link in either direction, and unless `writable`, any two ends."""
    case = draw(cases())
    head = [draw(st.permutations([links[0].start, links[0].end])) for _, links in case.parts]
    if not writable:
        ends = st.integers(0, len(case.parts))
        head += draw(st.lists(st.tuples(ends, ends), max_size=2))
    # A head's one relation leaves a variable property with no value to write.
    assume(
        not writable
        or all(link.shape != "variable property" for _, links in case.parts for link in links)
    )
    return replace(case, head=tuple(map(tuple, head)))
