"""The predictors that were fitted to a network, kept so that later questions are quick."""

from owlnets.network.review import Proposal, Review, as_one
from owlnets.prediction import Model
from owlnets.prediction.methods import AUTO
from owlnets.web.obstacles import ASSERTED, has_both_ends, obstacles
from owlnets.web.project import Built, Fitted


def decided_in(built: Built, review: Review) -> dict[str, Proposal]:
    """The decided links that could be proposed again in this network."""
    blocked = obstacles(built, review.proposals)
    return {
        key: each
        for key, each in review.proposals.items()
        if each.decision and has_both_ends(each.link, built.whole) and blocked.get(key) != ASSERTED
    }


def model_for(
    built: Built, review: Review, method: str, candidates: str, *, relearn: bool = False
) -> tuple[Fitted, int]:
    """The model, and the number of rejections that it has yet to learn from.

    `auto` learns from those at its first fit, and again if asked or if one was taken back.
    """
    decided = decided_in(built, review) if method == AUTO else {}
    rejected = {key: each for key, each in decided.items() if each.status == "rejected"}
    fitted = built.models.get((method, candidates))
    learned = fitted.learned if fitted else frozenset()
    if fitted is None or learned - rejected.keys() or (relearn and rejected.keys() - learned):
        exclude = as_one(rejected.values()) if rejected else None
        model = Model(built.network, method, exclude=exclude, candidates=candidates)
        fitted = built.models[method, candidates] = Fitted(model, frozenset(rejected))
    return fitted, len(rejected.keys() - fitted.learned)
