"""The views, in the order of the menu, and all that they offer by name."""

from owlnets.web.views import (
    evaluate,
    explore,
    follow_up,
    new_terms,
    predict,
    query,
    similarity,
    source,
    write,
)

_MENU = (source, query, explore, evaluate, predict, new_terms, write, follow_up, similarity)
VIEWS = {module.view.name: module.view for module in _MENU}
ACTIONS = {name: action for view in VIEWS.values() for name, action in view.actions.items()}
ACTIONS["dismiss"] = lambda bench, form: bench.notices.clear()
FRAGMENTS = {name: fragment for view in VIEWS.values() for name, fragment in view.fragments.items()}
PLOTS = {name: plot for view in VIEWS.values() for name, plot in view.plots.items()}
