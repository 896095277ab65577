"""Random OWL 2 DL ontologies. Only :q, which stays simple, takes cardinalities and Self."""

import random

from tests.abstraction.decoding import owl


def ontology(seed):
    """It is consistent: a class is now and then unsatisfiable, but none that has an instance."""
    draw = random.Random(seed)
    classes, things = (
        [f":{letter}{seed}x{n}" for n in range(size)] for letter, size in (("C", 12), ("i", 4))
    )
    p, q, r, s, t, u = relations = [f":{letter}{seed}" for letter in "pqrstu"]

    def expression(depth):
        if depth == 0 or draw.random() < 0.3:
            return draw.choice(classes)
        relation, inner = draw.choice(relations), expression(depth - 1)
        choices = [owl.some(relation, inner)] * 4 + [owl.both(inner, expression(depth - 1))] * 2
        choices += [
            owl.some(owl.inverse(relation), inner),
            owl.value(relation, draw.choice(things)),
            owl.has_self(q),
        ]
        choices += [
            owl.either(inner, expression(depth - 1)),
            owl.only(relation, inner),
            owl.count(q, "min", 2, inner),
        ]
        return draw.choice(choices)

    lines = [f"{name} a owl:Class .\n" for name in classes] + [
        f"{name} a owl:NamedIndividual .\n" for name in things
    ]
    lines += [f"{name} a owl:ObjectProperty .\n" for name in relations]
    lines += draw.sample(
        [
            f"{p} a owl:TransitiveProperty .\n",
            f"{q} rdfs:subPropertyOf {p} .\n",
            f"{r} owl:inverseOf {p} .\n",
            f"{s} a owl:SymmetricProperty .\n",
            f"{t} owl:propertyChainAxiom ( {s} {p} ) .\n",
            f"{t} owl:equivalentProperty {u} .\n",
        ],
        4,
    )
    for _ in range(12):
        lines.append(draw.choice([owl.sub] * 5 + [owl.same])(draw.choice(classes), expression(2)))
    for _ in range(3):
        lines.append(
            f"{draw.choice(things)} a {expression(1)} ; "
            f"{draw.choice(relations)} {draw.choice(things)} .\n"
        )
    for n in range(3):
        filler = expression(1)
        bounds = [
            owl.negated(owl.some(q, filler)),
            *(owl.count(q, "exactly", k, filler) for k in (0, 1)),
        ]
        lines += [
            f":N{seed}x{n} a owl:Class .\n",
            owl.sub(f":N{seed}x{n}", owl.both(expression(1), bounds[n])),
        ]
    return "".join(lines)
