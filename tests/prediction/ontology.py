"""A made-up anatomy whose names, definitions and edges follow the patterns of real ones."""

import numpy as np
import polars as pl

from owlnets import decode

ORGANS = {
    "gland": "adrenal thyroid pineal lacrimal mammary parotid prostate sublingual",
    "bone": "femur tibia fibula radius ulna humerus patella sternum",
    "vessel": "aorta carotid jugular portal coronary iliac renal hepatic",
    "nerve": "optic vagus facial sciatic phrenic ulnar trochlear abducens",
}
PARTS = ("wall", "lining", "capsule", "cell")
EX = "http://purl.obolibrary.org/obo/TOY_"


def anatomy():
    """Each term's parents, and the whole that it is part of."""
    parents = {"structure": [], "organ": ["structure"]} | {part: ["structure"] for part in PARTS}
    wholes = {}
    for kind, organs in ORGANS.items():
        parents[kind] = ["organ"]
        for part in PARTS:
            parents[f"{kind} {part}"], wholes[f"{kind} {part}"] = [part], kind
        for organ in organs.split():
            parents[organ] = [kind]
            for side in ("left", "right"):
                parents[f"{side} {organ}"] = [organ]
            for part in PARTS:
                parents[f"{organ} {part}"], wholes[f"{organ} {part}"] = [f"{kind} {part}"], organ
    return parents, wholes


def network(folder, without=(), seed=0):
    """The decoded anatomy less some (name, "is_a" or "part_of") edges, or less some terms."""
    parents, wholes = anatomy()
    names = [name for name in parents if name not in without]
    ids = {
        name: f"TOY:{n:07}"
        for name, n in zip(names, np.random.default_rng(seed).permutation(len(names)), strict=True)
    }
    stanzas = ["format-version: 1.4\nontology: toy"]
    for name in names:
        lines = ["[Term]", f"id: {ids[name]}", f"name: {name}"]
        if name.count(" ") == 0 and parents[name]:
            lines.append(f'def: "A {parents[name][0]} that is found in adults." []')
        if (name, "is_a") not in without:
            lines += [f"is_a: {ids[parent]}" for parent in parents[name]]
        if name in wholes and (name, "part_of") not in without:
            lines.append(f"relationship: part_of {ids[wholes[name]]}")
        stanzas.append("\n".join(lines))
    stanzas.append("[Typedef]\nid: part_of\nname: part of\nxref: BFO:0000050\nis_transitive: true")
    (folder / "toy.obo").write_text("\n\n".join(stanzas) + "\n")
    return decode(folder / "toy.obo")


def said(links):
    return (
        links.table.select(pl.concat_str("^(source|relation|target)_label$", separator=" | "))
        .to_series()
        .to_list()
    )
