"""Link prediction: the predictors, the links that they propose, and how well they do.

A *statement* is a triple (source, relation, target), and a *pair* is two nodes without relation or
direction. A *query* is a statement with one end open, as in head and tail prediction; the manual
calls it a question, and it has nothing to do with SPARQL. A statement is *novel* if the network
neither asserts, entails nor contradicts it. A *hidden* edge is one that is held out.

- Entry points: `predicting` (`predict`, `fit`), `model` and `evaluation`.
- Input: `facts` and `numbering` turn a `Network` into the integer arrays of `graph`. `exclusion`
  applies a curator's decisions, and `requests` reads lists of pairs and queries.
- Fitting: `methods` gives a `scoring.StatementScorer`, from `pairs` (formulas, and a classifier
  over them), `statements` (learning to rank) or `predictor` (the user's own).
- Output: `novelty` filters the candidates, `top_links` picks the list, `paths` finds evidence, and
  `link_tables` makes the table.
- Testing: `accuracy` (one hold-out), `filtered_ranks` (MRR and hits@k), `gold` (a later release).
- Shared numerics: `sparse` and `estimators`.
"""

import lazy_loader

# The names are listed in __init__.pyi, and each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
