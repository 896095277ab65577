"""Enrichment on GO with the human annotations (both of January 2019), beside goatools 1.6.7.

goatools runs in an environment of its own. Both follow `is_a` alone, keep every evidence code, test
one-sidedly against all annotated genes, adjust by Benjamini-Hochberg, and give each term that a
gene of the list has, with those genes. The lists are the genes of diseases, as UniProt accessions:
Alzheimer's disease, and the thousand diseases with the most genes.

"From files to table" is a fresh process, which for owlnets is the command with its summary.
goatools would need a quarter of an hour or more for a thousand lists, so it tests every
50th, by size, and its time for those is scaled up. Loading is counted once on both sides.
"""

import gzip
import json
import subprocess
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import polars as pl

import owlnets
from benchmarks.harness import ROOT, Figure, peer_python, process, seconds, shared

ALZHEIMER = "DOID:10652"


def measure(quick: bool) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name, warnings.catch_warnings():
        warnings.simplefilter("ignore", owlnets.OwlnetsWarning)
        folder = Path(name)
        go, gaf = folder / "go.obo", folder / "human.gaf"
        go.write_bytes(gzip.decompress(shared("go/go-2019-01-27.obo.gz").read_bytes()))
        gaf.write_bytes(gzip.decompress(shared("go/goa_human-2019-01-14.gaf.gz").read_bytes()))
        lists = disease_genes(owlnets.Similarity(go, gaf))
        python = peer_python(folder / "goatools", "goatools==1.6.7")
        yield from one_list(python, go, gaf, lists[ALZHEIMER], quick)
        yield from many_lists(
            python, go, gaf, dict(list(lists.items())[: 1000 : 10 if quick else 1])
        )


def disease_genes(go: owlnets.Similarity) -> dict[str, list[str]]:
    """Each disease's accessions, the largest list first."""
    pairs = pl.read_csv(shared("disease/dga-2014-10-12.tsv.gz"), separator="\t")
    genes = go.annotations.items.filter(pl.col("symbol").is_unique())
    lists = pairs.join(genes, on="symbol").group_by("doid").agg(pl.col("id").unique().sort())
    return dict(lists.sort(pl.col("id").list.len(), "doid", descending=True).rows())


def goatools(python: Path, go: Path, gaf: Path, lists: list[list[str]]) -> tuple[float, float]:
    """The seconds of the whole process, and of its tests alone. List i is in i.txt and i.tsv."""
    paths = [go.with_name(f"{number}.txt") for number in range(len(lists))]
    for path, genes in zip(paths, lists, strict=True):
        path.write_text("\n".join(genes))
    command = [python, ROOT / "benchmarks" / "goatools_peer.py", go, gaf, go.parent, *paths]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=True, cwd=go.parent)
    return time.perf_counter() - start, sum(json.loads(done.stdout.splitlines()[-1]))


def one_list(python: Path, go: Path, gaf: Path, genes: list[str], quick: bool) -> Iterator[Figure]:
    repeats = range(1 if quick else 3)
    theirs = min(goatools(python, go, gaf, [genes])[0] for _ in repeats)
    files = go, "--annotations", gaf, "--items", go.with_name("0.txt")
    command = "-m", "owlnets", "enrich", *files, "--relation", "is_a", "-o", go.with_name("out.tsv")
    ours = min(process(*command)[0] for _ in repeats)
    yield faster(f"{len(genes)} genes, from files to table", ours, theirs, 10)
    table = owlnets.enrich(go, gaf, genes, relations="is_a", summarize=False)
    other = pl.read_csv(go.with_name("0.tsv"), separator="\t")
    both = table.join(other, on="term").height
    is_same = both == table.height == other.height
    yield Figure("Terms that both list", both, "", "goatools", other.height, "all", is_same)
    for column in ("p_value", "p_adjusted"):
        ratio = pl.col(column) / pl.col(f"{column}_right")
        worst = table.join(other, on="term").select((ratio - 1).abs().max()).item()
        job = f"Greatest relative difference from goatools in {column}"
        yield Figure(job, worst, "", target="under 1e-6", met=worst < 1e-6)


def many_lists(python: Path, go: Path, gaf: Path, lists: dict[str, list[str]]) -> Iterator[Figure]:
    sample = list(lists.values())[25::50]
    whole, testing = goatools(python, go, gaf, sample)
    theirs = whole - testing + testing * len(lists) / len(sample)
    job = f"{len(lists):,} lists, from files to a DataFrame"
    ours = seconds(lambda: owlnets.enrich(go, gaf, lists, relations="is_a", summarize=False), 1)
    yield faster(job, ours, theirs, 100 if len(lists) == 1000 else None)
    ours = seconds(lambda: owlnets.enrich(go, gaf, lists, relations="is_a"), 1)
    yield faster(f"{job}, with summaries", ours, theirs, None)


def faster(job: str, ours: float, theirs: float, factor: int | None) -> Figure:
    if factor is None:
        return Figure(job, ours, "s", "goatools", theirs)
    target = f"{factor} times faster"
    return Figure(job, ours, "s", "goatools", theirs, target, ours * factor <= theirs)
