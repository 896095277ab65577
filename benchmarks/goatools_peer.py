"""Runs goatools in its own environment: `python goatools_peer.py OBO GAF FOLDER LIST...`.

It writes each list's table to FOLDER, and ends its output with each test's seconds, as JSON.
"""

import json
import sys
import time
from pathlib import Path

from goatools.anno.gaf_reader import GafReader
from goatools.go_enrichment import GOEnrichmentStudy
from goatools.obo_parser import GODag

ontology, annotations, folder, *lists = sys.argv[1:]
times = []
terms = GafReader(annotations).get_id2gos_nss(keep_ND=True)
study = GOEnrichmentStudy(
    list(terms), terms, GODag(ontology), methods=["fdr_bh"], alternative="greater", log=None
)
for path in map(Path, lists):
    started = time.perf_counter()
    results = study.run_study(path.read_text().split(), prt=None)
    times.append(time.perf_counter() - started)
    rows = (
        f"{r.GO}\t{float(r.p_uncorrected)}\t{float(r.p_fdr_bh)}\n" for r in results if r.study_count
    )
    Path(folder, f"{path.stem}.tsv").write_text("term\tp_value\tp_adjusted\n" + "".join(rows))
print(json.dumps(times))
