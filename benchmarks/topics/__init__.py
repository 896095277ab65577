"""One module for each topic, with `measure(quick)` yielding `Figure`s."""
