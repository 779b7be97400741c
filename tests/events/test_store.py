"""Rolls, vacuums and the size of each load change no answer."""

import random

import pytest
from histories import history, in_pieces, seeds
from stores import Store, comparable
from tables import differences, shown


def load_with_rolls(store, rows, chance):
    for piece in in_pieces(rows, chance, largest=20):
        store.load(piece)
        if chance.random() < 0.7:
            store.roll()


def assert_as_the_model(store, *flags, **past):
    model = store.model(**past)
    assert model.has_undecided_tie or not differences(shown(store.path, *flags), model), flags


@pytest.mark.parametrize("seed", seeds(5))
def test_a_store_loaded_in_pieces_is_one_replay(tmp_path, seed):
    case, chance = history(seed), random.Random(seed)
    store = Store(tmp_path / "store", case)
    load_with_rolls(store, case.rows, chance)
    tables = shown(store.path)
    assert comparable(tables) == store.replayed()
    assert_as_the_model(store)
    store.do("verify")

    version = chance.randint(1, len(store.rows))
    until = chance.choice([row["time"] for row in case.rows if "time" in row])
    assert_as_the_model(store, "--version", version, version=version)
    assert_as_the_model(store, "--until", until, until=until)
    assert_as_the_model(store, "--version", version, "--until", until, version=version, until=until)

    for piece in store.pieces:
        assert f"= 0 accepted + {len(piece)} duplicate" in store.send(piece)
    assert shown(store.path) == tables


@pytest.mark.parametrize("seed", seeds(3))
def test_lots_that_outlive_a_vacuum_go_on_moving(tmp_path, seed):
    case, chance = history(seed, length=40), random.Random(seed)
    store = Store(tmp_path / "store", case)
    (tmp_path / "forget.toml").write_text("[store]\nretention_days = 0\nset_aside_days = 0\n")
    load_with_rolls(store, case.rows[:-1], chance)
    store.load(case.rows[-1:])
    store.roll()
    store.do("vacuum", "--config", tmp_path / "forget.toml")
    store.skip_a_seq()
    assert "vacuumed" in store.do("show", "unmatched", "--version", 1, allowed=(2,)).stderr

    load_with_rolls(store, history(seed, length=40, month=2).rows, chance)
    kept, whole = comparable(shown(store.path, names=("unmatched", "positions"))), store.replayed()
    assert kept == {name: whole[name] for name in kept}
    store.do("verify")
