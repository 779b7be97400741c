"""Instruments, parties, spreads and trade capture reports in a FIX log."""

import pytest
from running import run, saved, table

FILL = "35=8|150=F|37=O|54=1|32=2|31=10|60=20260302-15:01:00"
CAPTURE = "35=AE|55=K|32=2|31=10|60=20260302-15:01:00|552=1|54=1|1=A"
LEGS = "555=2|600=K|623=1|624=1|637=7|600=L|623=3|624=2|637=2"


@pytest.fixture
def log(tmp_path):
    """Fields given first win over the usual ones after them."""
    return lambda *reports, usual=FILL: saved(
        tmp_path, "\n".join(f"8=FIX.4.4|9=0|{report}|{usual}|10=000|" for report in reports), "reports.log"
    )


@pytest.mark.parametrize(
    ("tags", "symbol"),
    [
        ("55=BRK|65=B", "BRK B"),
        ("55=BRK.B|65=B", "BRK.B"),
        ("55=K|48=US1|22=4|107=K CORP|461=ESVUFR", "K"),
        ("55=K|200=202703|205=5|201=0|202=45.50", "K 20270305 P 45.5"),
        ("55=K|541=20270305|461=OPASPS|202=45.5", "K 20270305 P 45.5"),
        ("55=K270305P00045500|461=OPASPS", "K270305P00045500"),
        ("55=ES|167=FUT|200=202612|205=18|107=ESZ6", "ES 202612"),
        ("55=ES|167=FUT|107=ESZ6|48=4916|22=8", "ESZ6"),
        ("55=EW|167=OPT|107=EW1Z6 C6000", "EW1Z6 C6000"),
        ("55=ESZ6|167=FUT|107=E-mini Dec26", "ESZ6"),
        ("55=[N/A]|48=US0378331005|22=4|541=20300101", "US0378331005"),
        ("48=CL|22=H|200=202612", "H:CL 202612"),
    ],
)
def test_a_symbol_has_the_tags_that_tell_its_instrument(log, tags, symbol):
    path = log(f"17=a|231=100|{tags}")
    assert table("unmatched", "symbol", path) == [symbol]
    assert table("warnings", "message", path) == []


@pytest.mark.parametrize(
    ("first", "second", "doubt"),
    [
        ("55=SAN|48=ES1|22=4", "55=SAN|48=FR1|22=4", "symbol_tags"),
        ("55=CU|200=202612|205=1", "55=CU|200=202612|205=2", "symbol_tags"),
        ("55=ES|200=202612|541=20261218", "55=ES|200=202612", "alias"),
        ("55=ES|107=ESZ6", "55=ES|107=ESZ6|200=202612", "alias"),
        ("55=K|48=US1|22=4", "55=[N/A]|48=US1|22=4", "alias"),
    ],
)
def test_books_that_may_be_wrong_get_one_warning(log, first, second, doubt):
    path = log(f"17=a|231=5|{first}", f"17=b|231=5|{second}", f"17=c|231=5|{second}")
    [message] = table("warnings", "message", path)
    assert doubt in message


def test_a_report_that_names_no_instrument_is_rejected(log):
    assert "symbol_tags" in table("rejects", "reason", log("17=a|55=[N/A]"), status=1)[0]


def test_a_contract_known_only_by_its_cfi_code_warns_of_its_multiplier(log):
    assert "multiplier" in table("warnings", "message", log("17=a|55=K|461=FFICSX|200=202612"))[0]


def test_a_price_per_100_is_a_hundredth_of_the_face_value(log):
    path = log("17=a|55=T|423=1|12=0.1|13=2", "17=b|55=T", "17=c|55=U|423=1|231=1000", "17=d|55=V|423=1|231=0.01")
    assert table("unmatched", "multiplier,fee", path) == ["0.01,0.02", "0.01,", "10,", "0.01,"]


def test_tag_1_comes_before_the_parties(log):
    parties = "453=2|448=DESK|452=1|448=FUND|447=D|452=24|55=K"
    path = log(f"17=a|{parties}", f"17=b|1=A|{parties}", "17=c|55=K|453=1|448=DESK|452=1")
    assert table("unmatched", "account", path) == ["A", "FUND", "default"]


def test_a_spread_is_booked_corrected_and_busted_by_its_legs(log):
    spread = f"17=s|442=3|55=K-L|31=1|12=4|{LEGS}"
    columns = "id,symbol,side,quantity,price,fee"
    assert table("unmatched", columns, log(spread, spread)) == ["s/1,K,buy,2,7,4", "s/2,L,sell,6,2,"]
    assert table("unmatched", "quantity", log(spread, f"17=x|150=G|19=s|442=3|32=1|{LEGS}")) == ["1", "3"]
    for legs in (LEGS, "55=K-L"):
        assert table("unmatched", "id", log(spread, f"17=x|150=H|19=s|442=3|{legs}")) == []


def test_a_leg_has_the_symbol_of_its_outright(log):
    outright = "17=a|55=K|54=2|200=202703|205=5|201=1|202=45|231=100"
    legs = "555=1|600=K|608=OC|611=20270305|612=45|614=100|624=1|637=7|1418=2"
    assert table("unmatched", "id", log(outright, f"17=s|442=3|{legs}")) == []


@pytest.mark.parametrize("place", [0, 1, 2])
def test_legs_with_reports_of_their_own_count_once(log, place):
    reports = ["17=a|442=2|55=K", "17=b|442=2|55=L|54=2"]
    reports.insert(place, f"17=s|442=3|{LEGS}")
    assert table("daily", "id", log(*reports, f"17=t|37=P|442=3|{LEGS}")) == ["a", "t/1", "b", "t/2"]


@pytest.mark.parametrize(
    ("spread", "sides", "warns"),
    [("54=2|31=-1", "buy sell", False), ("54=2|31=1", "sell buy", True), ("54=C|31=1", "sell buy", False)],
)
def test_the_price_shows_which_way_a_sold_spreads_legs_went(log, spread, sides, warns):
    path = log(f"17=s|442=3|{spread}|{LEGS}")
    assert table("unmatched", "side", path) == sides.split()
    assert bool(table("warnings", "message", path)) == warns


def test_a_spread_with_no_legs_to_book_is_told_of(log):
    assert "637" in run("replay", log("17=s|442=3|555=1|600=K|624=1")).stderr
    assert table("rejects", "column", log("17=s|442=3|555=2|600=K|624=1|637=1"), status=1) == ["tag 555"]


@pytest.mark.parametrize(
    ("reports", "trades"),
    [
        (["571=a|1003=T", "571=b|1003=T|856=2"], ["T,2"]),
        (["571=a", "571=b|572=a|856=2"], ["a,2"]),
        (["571=b|1003=T|856=2"], ["T,2"]),
        (["571=a|1003=T", "571=b|1003=T|856=5|32=3"], ["T,3"]),
        (["571=a|1003=T", "571=b|572=a|856=5|32=3"], ["T,3"]),
        (["571=a|1003=T", "571=b|1003=U|1126=T|856=5|32=3", "571=c|1003=U|856=6"], []),
        (["571=a|1003=T", "571=b|1003=U|856=11", "571=c|1003=T|856=14|487=1"], ["T,2"]),
        (["571=a", "571=b|572=a|1003=T|856=2"], ["a,2"]),
        (["571=a|1003=T", "571=b|572=a|856=2"], ["T,2"]),
        (["571=a", "571=b|572=a|1003=T|856=5|32=3"], ["a,3"]),
    ],
)
def test_a_captured_trade_counts_once(log, reports, trades):
    assert table("unmatched", "id,quantity", log(*reports, usual=CAPTURE)) == trades


def test_of_two_sides_ours_is_the_one_with_an_account_among_its_parties(log):
    sides = "552=2|54=1|453=1|448=THEM|452=17|54=2|453=1|448=FUND|452=24"
    path = log("35=AE|571=a|55=K|32=2|31=10|60=20260302-15:01:00", usual=sides)
    assert table("unmatched", "account,side", path) == ["FUND,sell"]
