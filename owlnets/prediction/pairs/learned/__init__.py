"""What `auto` learns where a pair says which statement it is: a model over many scores."""
