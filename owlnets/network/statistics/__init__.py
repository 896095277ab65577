"""Statistics of the undirected network, its degrees' power law, and the sampled comparison of two
networks."""

from owlnets.network.statistics.comparison import compare
from owlnets.network.statistics.power_law import PowerLaw, degree_ccdf, fit_power_law
from owlnets.network.statistics.summary import Statistics, side_by_side, statistics

__all__ = [
    "PowerLaw",
    "Statistics",
    "compare",
    "degree_ccdf",
    "fit_power_law",
    "side_by_side",
    "statistics",
]
