"""A generated knowledge base of any size, in the shape that `queries/drug-target-pathway.rq` asks
for."""

from pathlib import Path

import numpy as np

from owlnets.network.vocabulary import OBO, OWL, RDF, RDFS

EX = "http://example.org/pharmacology/"
# About this many triples come with each drug: its own, and its share of the targets and
# interactions.
TRIPLES_PER_DRUG = 47
FAMILY = 50


def write_pharmacology(path: Path, triples: int, seed: int = 0) -> Path:
    """Drugs come in families that share targets, some of which are far more popular than others."""
    random = np.random.default_rng(seed)
    drugs = max(triples // TRIPLES_PER_DRUG, 4 * FAMILY)
    targets, pathways = drugs // 2, max(drugs // 40, 10)

    def near(place: float, count: int) -> int:
        return int(place * count + random.standard_cauchy() * FAMILY / 10) % count

    with path.open("w", encoding="utf-8") as file:

        def concept(name: str, kind: str) -> None:
            file.write(
                f"<{EX}{name}> <{RDF}type> <{OWL}Class> .\n"
                f"<{EX}{name}> <{RDFS}subClassOf> <{EX}{kind}> .\n"
            )
            if kind != "DrugInteraction":
                file.write(f'<{EX}{name}> <{RDFS}label> "{name}" .\n')

        def some(name: str, relation: str, filler: str) -> None:
            blank = f"_:{name}{filler}"
            file.write(
                f"<{EX}{name}> <{RDFS}subClassOf> {blank} .\n"
                f"{blank} <{RDF}type> <{OWL}Restriction> .\n"
                f"{blank} <{OWL}onProperty> <{OBO}{relation}> .\n"
                f"{blank} <{OWL}someValuesFrom> <{EX}{filler}> .\n"
            )

        for number in range(pathways):
            concept(f"pathway{number}", "Pathway")
        for number in range(targets):
            concept(f"target{number}", "Protein")
            for pathway in sorted({near(number / targets, pathways) for _ in range(2)}):
                some(f"target{number}", "RO_0000056", f"pathway{pathway}")
        for number in range(drugs):
            concept(f"drug{number}", "Drug")
            popular = int(targets * random.random() ** 4)
            for target in sorted({popular, *(near(number / drugs, targets) for _ in range(4))}):
                some(f"drug{number}", "RO_0002436", f"target{target}")
            for other in sorted({near(number / drugs, drugs) for _ in range(2)} - {number}):
                concept(f"interaction{number}_{other}", "DrugInteraction")
                for side in (number, other):
                    some(f"interaction{number}_{other}", "RO_0000057", f"drug{side}")
    return path
