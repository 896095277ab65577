"""Plots, each a function that returns a matplotlib figure, and the one-file HTML report."""

from owlnets.report.charts import plot_degrees, plot_evaluation
from owlnets.report.enrichment_plot import plot_enrichment
from owlnets.report.network_plot import plot_network, plot_representations
from owlnets.report.page import write_report
from owlnets.report.query_plot import plot_query
from owlnets.report.style import check_figure_path, figure_bytes, save_figure

__all__ = [
    "check_figure_path",
    "figure_bytes",
    "plot_degrees",
    "plot_enrichment",
    "plot_evaluation",
    "plot_network",
    "plot_query",
    "plot_representations",
    "save_figure",
    "write_report",
]
