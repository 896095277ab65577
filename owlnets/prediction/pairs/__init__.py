"""Scores of pairs of nodes, from the shape of the network: formulas, and a model over them."""
