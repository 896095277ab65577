"""Analyse and rewrite a SPARQL query, by the OWL-NETS method. Nothing here reads data.

Take this query:

    SELECT ?drug ?protein {
        ?drug rdfs:subClassOf ?r .
        ?r owl:onProperty ex:targets ; owl:someValuesFrom ?protein .
    }

Its *query graph* has an *arc* for each triple pattern. `?drug` and `?protein` stand for concepts,
so they are its *NETS nodes*, and their values become the nodes of the network. A path between two
NETS nodes is a *route*, and `?r` is an *inner node* of this one. The route gives a *NETS edge*:
drug `ex:targets` protein, with the *quantifier* `some`. The route's triples are the edge's
*template*, from which a predicted link is written as OWL. The *augmented query* is the user's,
rewritten to select all that the network needs.

A *scope* is the number of one OPTIONAL or of one alternative of a UNION. A solution matches some
scopes and not others, and gives an edge only if it matched all the scopes of the edge's route.

The modules, in the order in which `explanation.explain` and `abstract` use them:

1. Parsing: `tokens`, `parser`, `triples` and `expressions` give the tree in `syntax`.
2. NETS nodes: `implied`, `graph`, `nodes`.
3. NETS edges: `routes`, `edges`, `fans`, `reification`; for CONSTRUCT, `construct_edges`.
4. Edge types: `templates`, `edge_types`, `conditions`.
5. The augmented query: `augment`, `solutions`, `optionals`.
6. The join order: `planner`, `ordering`, `estimates`. `text` then writes SPARQL again.
"""

import lazy_loader

# The names are listed in __init__.pyi, and each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
