"""The rules against a naive closure and against HermiT, on seeded random ontologies."""

import random
from itertools import islice, product

import numpy as np
import polars as pl
import pyoxigraph as ox
import pytest

import owlnets
from owlnets.network import Entailment
from owlnets.network.vocabulary import SUBCLASS_OF
from owlnets.writeback.checking.hermit import unsatisfiable
from tests.abstraction.decoding import owl
from tests.needs import program

CLASSES = [f"C{number}" for number in range(9)]
THINGS = [f"i{number}" for number in range(4)]
RELATIONS = list("pqrstf")
# Each is regular, alone and with the others. Only f and q stay simple.
PROPERTY_AXIOMS = {
    ":p a owl:TransitiveProperty": [("pp", "p")],
    ":q rdfs:subPropertyOf :p": [("q", "p")],
    ":r owl:propertyChainAxiom (:r :p)": [("rp", "r")],
    ":r owl:propertyChainAxiom (:q :r)": [("qr", "r")],
    ":t owl:propertyChainAxiom (:r :f)": [("rf", "t")],
    ":t a owl:TransitiveProperty": [("tt", "t")],
    ":s owl:inverseOf :p": [("s", "P"), ("P", "s")],
    ":f a owl:SymmetricProperty": [("f", "F")],
}


def store_of(turtle):
    store = ox.Store()
    store.load(owl.PROLOGUE + turtle, ox.RdfFormat.TURTLE)
    return store


def axiom(source, relation, target):
    if source in THINGS:
        return f":{source} {'a' if relation == '<' else ':' + relation} :{target} .\n"
    right = f":{target}" if relation == "<" else owl.some(f":{relation}", f":{target}")
    return owl.sub(f":{source}", right)


def generated(seed, things=THINGS):
    """Turtle, its facts with `<` for subclass, and its chains with a capital for an inverse."""
    draw = random.Random(seed)
    chosen = draw.sample(sorted(PROPERTY_AXIOMS), 5)
    facts = {(b, "<", a) for a, b in (sorted(draw.sample(CLASSES, 2)) for _ in range(6))}
    for relation in RELATIONS + draw.choices(RELATIONS, k=3):
        facts.add((draw.choice(CLASSES), relation, draw.choice(CLASSES)))
        facts |= {(draw.choice(things), relation, draw.choice(things))} if things else set()
    facts |= {(thing, "<", draw.choice(CLASSES)) for thing in things[:2]}
    turtle = "".join(f":{name} a owl:Class .\n" for name in CLASSES)
    turtle += "".join(f":{name} a owl:NamedIndividual .\n" for name in things)
    turtle += "".join(f":{name} a owl:ObjectProperty .\n" for name in RELATIONS)
    turtle += "".join(f"{line} .\n" for line in chosen)
    turtle += "".join(axiom(*fact) for fact in sorted(facts))
    return turtle, facts, [chain for line in chosen for chain in PROPERTY_AXIOMS[line]]


def with_constraints(seed):
    draw = random.Random(seed)

    def kind():
        return ":" + draw.choice(CLASSES)

    def relation():
        return ":" + draw.choice(RELATIONS)

    lines = [
        *(":{} owl:disjointWith :{} .\n".format(*draw.sample(CLASSES[2:], 2)) for _ in range(2)),
        f"{relation()} rdfs:domain {kind()} . {relation()} rdfs:range {kind()} .\n",
        ":f a owl:FunctionalProperty .\n",
        owl.sub(kind(), owl.only(relation(), owl.either(kind(), kind()))),
        owl.sub(kind(), owl.only(relation(), kind())),
        owl.sub(kind(), owl.negated(owl.some(relation(), kind()))),
        owl.sub(kind(), owl.count(":q", "max", 1, kind())),
    ]
    return generated(seed, things=[])[0] + "".join(lines)


def coherent(count):
    """The first ontologies with constraints in which the rules find no class empty."""
    drawn = ((seed, with_constraints(seed)) for seed in range(1000))
    found = (
        (seed, turtle)
        for seed, turtle in drawn
        if not len(Entailment(owlnets.decode(store_of(turtle))).unsatisfiable)
    )
    return list(islice(found, count))


def naive_closure(facts, chains):
    facts = facts | {(name, "<", name) for name in CLASSES + THINGS}
    while True:
        new = {(c, r.swapcase(), a) for a, r, c in facts if r != "<" and {a, c} <= set(THINGS)}
        new |= {(a, result, c) for a, r, c in facts for steps, result in chains if steps == r}
        for (a, r, b), (b2, s, c) in product(facts, repeat=2):
            if b == b2:
                new |= {(a, s if r == "<" else r, c)} if "<" in (r, s) else set()
                for steps, result in chains:
                    if r + s == steps:
                        new.add((a, result, c))
                    if (s + r).swapcase() == steps:
                        new.add((a, result.swapcase(), c))
        if new <= facts:
            return facts
        facts = facts | new


def statements(network, names=CLASSES):
    """Each statement between these names that has an edge type, as text and as arguments."""
    rows = {name: network.names.row(owl.EX + name) for name in names}
    for relation, source, target in product(["<", *RELATIONS], names, names):
        if relation == "<" and source in CLASSES:
            kind = "subclass of", SUBCLASS_OF
        elif relation != "<":
            kind = relation if source in THINGS else f"{relation} some", owl.EX + relation
        else:
            continue
        yield (source, relation, target), (*kind, rows[source], rows[target])


def answers(method, asked, **options):
    """One call for each relation, as a predictor makes them."""
    table = pl.DataFrame(asked, ["type", "relation", "source", "target"], orient="row")
    found = np.zeros(len(asked), bool)
    for key, rows in table.with_row_index().group_by("type", "relation"):
        found[rows["index"]] = method(*key, rows["source"], rows["target"], **options)
    return found.tolist()


@pytest.mark.parametrize("seed", range(12))
def test_entailed_is_what_a_naive_closure_gives(seed):
    turtle, facts, chains = generated(seed)
    network, closed = owlnets.decode(store_of(turtle)), naive_closure(facts, chains)
    texts, asked = zip(*statements(network), *statements(network, THINGS), strict=True)
    expected, logic = [text in closed for text in texts], Entailment(network)
    assert sum(expected) > len(facts)
    assert answers(logic.entailed, asked) == expected
    assert [logic.selection().entailed(*each) for each in asked] == expected


@pytest.mark.parametrize("seed", range(8))
def test_arrays_and_single_statements_meet_the_same_contradictions(seed):
    logic = Entailment(owlnets.decode(store_of(with_constraints(seed))))
    asked = [each for _, each in statements(logic.network)]
    single = [logic.contradiction(*each) for each in asked]
    assert answers(logic.contradicted, asked) == [each is not None for each in single]
    logical = [bool(each and each.logical) for each in single]
    assert answers(logic.contradicted, asked, logical_only=True) == logical
    assert any(single)


@pytest.mark.parametrize("seed", range(4))
def test_a_list_keeps_just_what_is_new_to_the_network_with_the_links_before_it(seed):
    turtle, facts, chains = generated(seed, things=[])
    network = owlnets.decode(store_of(turtle))
    ranked = random.Random(seed).sample(list(statements(network)), 25)
    expected = []
    for place, ((source, relation, target), _) in enumerate(ranked):
        closed = naive_closure(facts, chains)
        is_cycle = relation == "<" and (target, "<", source) in closed
        if (source, relation, target) not in closed and not is_cycle:
            expected.append(place)
            facts = facts | {(source, relation, target)}
    assert list(Entailment(network).novel(each for _, each in ranked)) == expected


def contradicted_examples(turtle, seed):
    """For each wording of a logical reason: the ontology with some kept links, and the link."""
    logic = Entailment(owlnets.decode(store_of(turtle)))
    asked = list(statements(logic.network))
    random.Random(seed).shuffle(asked)
    selection, examples = logic.selection(), {}
    turtle += "".join(axiom(*text) for text, each in asked[:4] if selection.offer(*each))
    for text, each in asked[4:]:
        if (found := selection.contradiction(*each)) and found.logical:
            wording = " ".join(word for word in found.reason.split() if word.isalpha())
            examples.setdefault((wording, text[1] == "<"), axiom(*text))
    return turtle, examples


def test_hermit_confirms_each_logical_contradiction():
    """Each case is a renamed copy of its ontology, so that one run of HermiT answers all."""
    program("java")
    cases, reasons = {}, {}
    for seed, turtle in coherent(8):
        cases[f"{seed}"], examples = contradicted_examples(turtle, seed)
        for number, (reason, link) in enumerate(examples.items()):
            cases[f"{seed}-{number}"] = cases[f"{seed}"] + link
            reasons[f"{seed}-{number}"] = reason
    store = ox.Store()
    for name, turtle in cases.items():
        store.load(f"{owl.PROLOGUE} @prefix : <urn:x{name}#> . {turtle}", ox.RdfFormat.TURTLE)
    broken = [name[6:].split("#")[0] for name in unsatisfiable(owlnets.open(store).triples())]
    claims = [name for name in reasons if name.split("-")[0] not in broken]
    assert [(name, reasons[name]) for name in claims if name not in broken] == []
    assert len({reasons[name] for name in claims}) >= 8
