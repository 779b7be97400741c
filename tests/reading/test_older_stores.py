"""`older/store` is what release bb61965 made of the files beside it, and then rolled."""

import json
import re
import shutil
from pathlib import Path

import pytest
from running import run, table

OLDER = Path(__file__).parent / "older"


@pytest.fixture
def store(tmp_path):
    return shutil.copytree(OLDER / "store", tmp_path / "store")


@pytest.mark.parametrize(
    ("name", "lots"),
    [
        ("orders.csv", ["ORD,400,4.9,0"]),
        ("lot_names.csv", ["LOT,10,1,0", "LOT,5,2,0"]),
        ("coin_fee.csv", ["ADA/USDT,80,1.875,0"]),
    ],
)
def test_the_edits_bring_a_store_to_what_a_fresh_load_gives(store, name, lots):
    def held(*args):
        rows = table("unmatched", "symbol,quantity,price,fee", OLDER / name, *args)
        return [row + "0" * row.endswith(",") for row in rows if row[:3] == lots[0][:3]]

    assert " 0 accepted" in run("replay", OLDER / name, "--store", store).stderr
    for message in table("warnings", "message", OLDER / name, "--store", store):
        edit = re.search(r"send ([^;)]*)", message)[1]
        row = json.dumps(dict(field.split("=") for field in edit.split(", ")))
        assert run("replay", "-", "--store", store, stdin=row).returncode == 0
    assert held("--store", store) == held() == lots


def test_a_report_that_was_read_as_trades_is_not_counted_twice_in_silence(store):
    [message] = table("warnings", "message", OLDER / "report.csv", "--store", store)
    assert "from the same report" in message
