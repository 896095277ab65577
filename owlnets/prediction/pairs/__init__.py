"""Symmetric scores for pairs of nodes, from the network's structure.

- `candidates` says which pairs may be proposed, and `blocks` batches them.
- `scorer` is the interface, with a top-k search whose ties `ties` breaks.
- `formulas` has the classic indices, helped by `resolvent` and `communities`. `learned` is a
  classifier over many such scores.
- `adapter` turns pair scores into statement scores, with the relation chosen by `affinity`.
- `trial` ranks held-out pairs against the other candidates, for evaluation.
"""
