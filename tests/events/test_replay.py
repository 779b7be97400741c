"""`replay` against the model."""

from collections import Counter
from dataclasses import replace

import pytest
from histories import EVENTS, METHODS, history, seeds
from model import Model
from rows import standing
from tables import differences, lines, replay, shrunk

SEEDS = seeds(100)


def model_of(case):
    return Model(case.rows, case.method, case.premium)


def disagreements(case):
    tables, model = replay(case), model_of(case)
    keys = [int(row["seq"]) for row in tables["unmatched"]]
    assert len(set(keys)) == len(keys) and all(0 < key < 2**53 for key in keys), str(case)
    return [] if model.has_undecided_tie else differences(tables, model)


@pytest.mark.parametrize("method", METHODS)
def test_replay_agrees_with_the_model(method):
    for seed in SEEDS:
        if (case := history(seed)).method == method and disagreements(case):
            small = shrunk(case, disagreements)
            pytest.fail("\n".join([f"seed {seed}: {small}", *disagreements(small)]))


def test_edits_and_the_order_of_arrival_leave_no_trace():
    for seed in seeds(10):
        case = history(seed)
        plain = replace(case, rows=standing(case.rows))
        if not model_of(case).has_undecided_tie and not model_of(plain).has_undecided_tie:
            edited, booked_once = replay(case), replay(plain)
            for name in ("unmatched", "matches", "positions"):
                assert sorted(lines(name, edited[name])) == sorted(lines(name, booked_once[name])), f"seed {seed}"


def test_the_histories_make_everything_happen():
    models = [model_of(history(seed)) for seed in range(40)]
    effects = sum((model.effects for model in models if not model.has_undecided_tie), Counter())
    rare = ("repeat", "split by quantities", "fraction closed", "closed on arrival")
    for name in (*EVENTS, *rare, "no_effect", "shortfall", "assumed", "open_derivative"):
        assert effects[name] >= 10, effects
    assert sum(model.has_undecided_tie for model in models) <= 5
