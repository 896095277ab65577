"""`auto` with its defaults on the standard splits of knowledge graph completion, each in a fresh
process.

It learns from `train` alone, with every entity and relation renamed at random. Each test triple is
asked for from both ends, leaving out the other answers that any split holds. An answer that is not
among the 100 best of the rest counts as not found, which lowers the figures a little. The peers'
figures are published, and not measured here. Time and memory include learning and answering. The
settings of `auto` were chosen on the validation files.
"""

import json
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import owlnets
from benchmarks.harness import Figure, process, shared

TARGETS = {"UMLS": 0.96, "CoDEx-S": 0.48, "WN18RR": 0.56, "FB15k-237": 0.39}
STATEMENT = ["source", "relation", "target"]
DEPTH = 100


def measure(quick: bool) -> Iterator[Figure]:
    published = pl.read_csv(shared("kg/published.tsv"), separator="\t")
    for name, target in list(TARGETS.items())[: 1 if quick else None]:
        with tempfile.TemporaryDirectory() as folder:
            time, memory = process("-m", __name__, name, "test", path := Path(folder, "ranks.json"))
            ranks = np.array(json.loads(path.read_text()))
        mrr, best = (
            float(np.mean(1 / ranks)),
            published.filter(graph=name).top_k(1, by="mrr").row(0, named=True),
        )
        hits = ", ".join(f"hits@{k} {np.mean(ranks <= k):.3f}" for k in (1, 10))
        job = f"{name}: filtered MRR ({hits})"
        yield Figure(
            job,
            mrr,
            "",
            f"{best['method']}, {best['hardware']}",
            best["mrr"],
            f"at least {target}",
            mrr >= target,
        )
        yield Figure(f"{name}: time", time, target="under 600 s", met=time < 600)
        yield Figure(f"{name}: peak memory", memory, "GB", target="under 4 GB", met=memory < 4)


def splits(name: str) -> dict[str, pl.DataFrame]:
    tables = {
        part: pl.read_csv(
            shared(f"kg/{name}/{part}.tsv.gz"),
            separator="\t",
            has_header=False,
            infer_schema=False,
            new_columns=STATEMENT,
        )
        for part in ("train", "valid", "test")
    }
    old = sorted(set(pl.concat(tables.values()).unpivot()["value"]))
    new = [f"n{number}" for number in np.random.default_rng(1).permutation(len(old))]
    return {part: table.select(pl.all().replace_strict(old, new)) for part, table in tables.items()}


def filtered_ranks(name: str, split: str) -> list[float]:
    tables = splits(name)
    every, asked = pl.concat(tables.values()), tables[split]
    entities = pl.DataFrame({"iri": sorted({*every["source"], *every["target"]})}).with_columns(
        roles=["node"]
    )
    model, ranks = owlnets.fit(owlnets.Network(tables["train"], entities)), []
    others = pl.concat([tables["valid"], tables["test"]])
    for end, given in (("target", "source"), ("source", "target")):
        question = [given, "relation"]
        sizes = others.group_by(question).len().join(asked, on=question, how="semi").sort(question)
        # The other right answers take places in the list, so a question with many needs a longer
        # one.
        sizes = sizes.with_columns(top=DEPTH + 8 ** pl.col("len").log(8).ceil().cast(pl.Int64))
        answers = pl.concat(
            model.predict(
                complete=own.select(*question, pl.lit(None).alias(end)), top=top, evidence=False
            ).table.select(*STATEMENT, "score")
            for (top,), own in sizes.partition_by("top", as_dict=True).items()
        )
        rivals = (
            answers.join(every, on=STATEMENT, how="anti").group_by(question).agg(rivals="score")
        )
        found = asked.join(answers, on=STATEMENT, how="left").join(rivals, on=question, how="left")
        for score, scores in found.select("score", pl.col("rivals").fill_null([])).rows():
            rank = (
                np.inf
                if score is None
                else 1 + sum((each > score) + (each == score) / 2 for each in scores)
            )
            ranks.append(rank if rank <= DEPTH else np.inf)
    return ranks


if __name__ == "__main__":
    warnings.simplefilter("ignore", owlnets.OwlnetsWarning)
    Path(sys.argv[3]).write_text(json.dumps(filtered_ranks(*sys.argv[1:3])))
