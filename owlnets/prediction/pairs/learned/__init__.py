"""What `auto` learns where a pair of nodes determines its statement: a binary classifier.

`examples` holds edges out and samples negatives. `features` describes pairs, from the matrices of
`views`, in blocks or as a list (`listed`). `stack` blends boosted trees with `linear`, and on a
large network scores only a `shortlist`.
"""
