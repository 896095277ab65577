import numpy as np
import polars as pl
import pytest

from owlnets import InputError, evaluate, fit, predict

CHAIN = [(f"{n}", "next", f"{n + 1}") for n in range(60) if n != 30]


class Successor:
    """Knows the rule, and gives negative scores."""

    def fit(self, network):
        self.edges = network.facts().height

    def score(self, statements):
        source, target = (statements[end].cast(int) for end in ("source", "target"))
        return -(target - source - 1).abs() - self.edges / 1000


class Backwards(Successor):
    name = "backwards"

    def score(self, statements):
        return super().score(statements.rename({"source": "target", "target": "source"}))


def test_ones_own_predictor_is_fitted_as_a_copy_and_ranks_statements():
    own = Successor()
    (link,) = predict(CHAIN, own, top=1)
    assert (link["source"], link["target"], link["score"], link["method"]) == (
        "30",
        "31",
        -0.059,
        "Successor",
    )
    assert not hasattr(own, "edges")
    assert (
        fit(CHAIN, own).predict(complete=[(None, "next", "31")], top=1).table["source"].item()
        == "30"
    )


def test_only_the_filtered_figures_see_a_wrong_direction():
    right, wrong = evaluate(CHAIN, [Successor(), Backwards()], repeats=2).iter_rows(named=True)
    assert (right["method"], right["filtered_mrr"], right["questions"]) == ("Successor", 1, 12)
    assert (wrong["method"], wrong["auc"]) == ("backwards", right["auc"])
    assert wrong["filtered_hits_at_1"] < 0.1


def test_filtered_ranks_agree_with_a_count_by_hand():
    random = np.random.default_rng(0)
    drawn = {
        (f"{a}", f"r{r}", f"{b}")
        for a, r, b in random.integers((20, 2, 20), size=(200, 3))
        if a != b
    }
    later = sorted(drawn)
    earlier = [row for number, row in enumerate(later) if number % 6]
    ranks = {"r0": [], "r1": []}
    for source, relation, target in drawn - set(earlier):
        for rivals in (
            [(source, relation, f"{n}") for n in range(20)],
            [(f"{n}", relation, target) for n in range(20)],
        ):
            errors = [
                abs(int(b) - int(a) - 1) for a, r, b in rivals if a != b and (a, r, b) not in drawn
            ]
            own = abs(int(target) - int(source) - 1)
            ranks[relation].append(
                1 + sum(e < own for e in errors) + sum(e == own for e in errors) / 2
            )
    table = evaluate(earlier, Successor(), against=later, by_relation=True)
    for relation, own in {None: ranks["r0"] + ranks["r1"], **ranks}.items():
        row = table.filter(pl.col("relation").eq_missing(relation)).row(0, named=True)
        assert row["questions"] == len(own)
        assert row["filtered_mrr"] == pytest.approx(np.mean(1 / np.array(own)))
        assert row["filtered_hits_at_10"] == pytest.approx(np.mean(np.array(own) <= 10))


def test_a_predictor_that_breaks_the_interface_is_told_how():
    class Short(Successor):
        def score(self, statements):
            return [1.0]

    with pytest.raises(InputError, match="one number for each row"):
        predict(CHAIN, Short())
    with pytest.raises(InputError, match="an object with `fit` and `score`"):
        predict(CHAIN, Short)
