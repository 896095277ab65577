"""Times hpo3 on one job, in hpo3's own environment: `python hpo3_peer.py DATA_FOLDER`, with a job a
line as JSON.

Each job goes from identifiers to scores by hpo3's batch functions, which use every core.
"""

import json
import sys
import time

from pyhpo import HPOSet, Ontology, helper


def terms(identifiers):
    return [Ontology.get_hpo_object(identifier) for identifier in identifiers]


def pairs(first, second, method):
    distinct = list({*first, *second})
    term = dict(zip(distinct, terms(distinct), strict=True))
    listed = [(term[a], term[b]) for a, b in zip(first, second, strict=True)]
    return helper.batch_similarity(listed, kind="gene", method=method)


def matrix(rows, columns, method):
    others = terms(columns)
    return [term.similarity_scores(others, kind="gene", method=method) for term in terms(rows)]


def rank(query, method):
    scores = HPOSet(terms(query)).similarity_scores(
        DISEASES, kind="omim", method=method, combine="funSimAvg"
    )
    return sorted(scores, reverse=True)[:10]


started = time.perf_counter()
Ontology(sys.argv[1])
print(json.dumps(time.perf_counter() - started), flush=True)
DISEASES = [disease.hpo_set() for disease in Ontology.omim_diseases]

for line in sys.stdin:
    job, *arguments = json.loads(line)
    started = time.perf_counter()
    scores = {"pairs": pairs, "matrix": matrix, "rank": rank}[job](*arguments)
    print(json.dumps(time.perf_counter() - started), flush=True)
    del scores
