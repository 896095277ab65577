"""The parts of `owlnets.network.entailment`."""
