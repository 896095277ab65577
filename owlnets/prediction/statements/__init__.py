"""What `auto` learns where relations, direction or a hierarchy matter: it ranks statements.

This is knowledge graph completion by candidate generation and learning to rank. A *step* is a
relation with a direction: step 2r follows relation r, and 2r + 1 its inverse. A query is then a
*source* node and a step, so head and tail prediction are one task. A *view* is a graph with the
indexes, rules and embeddings computed from it: the whole graph, or one cross-validation fold.

- Indexing: `view`, `adjacency`; `effort` sets how much work is done.
- Signals: path rules (`rule_mining`, `rules`, `rule_kernels`), nearest neighbours (`traits`), text
  (`words`, `patterns`, `text_model`) and ComplEx (`embedding`).
- Candidate generation and features: `features`.
- Learning: `training` holds edges out, `ranker` orders each query's candidates, and `calibration`
  turns that into probabilities. `model` joins the three.
- Use: `pool` chooses the queries for a list of the best links, `reasons` gives the evidence, and
  `new_terms` places terms that the graph lacks.
"""
