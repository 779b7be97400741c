import pytest
from running import run, saved, table
from server import eventually
from workbooks import sheet, workbook

REPORT = """Trade Report
Name:,,Ann
Cash
Day,Kind,Text,Sum
2026-03-02,BAL,start,100

Working
Time,Symbol,Side,Qty,Price,TIF
2026-03-02 09:00:00,W,buy,1,5,DAY
,,,,4.5,STP
Fills
Time,Symbol,Side,Qty,Price,Fee
2026-03-02 09:30:00,K,buy,10,5,1
2026-03-02 09:31:00,L,buy,x,5,1
,,,,,2
Balance:,,,100,Margin:,0
Results
Net profit,12,Trades,2

Holdings
Symbol,Qty,Mark
K,10,6"""
HEADER = "time,symbol,side,quantity,price"


def buy(symbol):
    return f"2026-03-02 09:30:00,{symbol},buy,1,5"


@pytest.fixture(params=["csv", "semicolons", "xlsx"])
def write(request, tmp_path):
    def in_form(text):
        if request.param == "xlsx":
            return saved(tmp_path, workbook(sheet(*text.split("\n"))), "book.xlsx")
        return saved(tmp_path, text if request.param == "csv" else text.replace(",", ";").replace("\n", "\r\n"))

    return in_form


def test_tables_that_differ_need_a_choice(write):
    done = run("replay", write(REPORT))
    assert done.returncode == 2
    assert '"Working" (line 8), "Fills" (line 12). Choose one with --table' in done.stderr
    assert '"Cash" (line 4), "Working"' in run("replay", write(REPORT), "--table", "Deals").stderr


@pytest.mark.parametrize("choice", ["Fills", "fil*", "#3"])
def test_the_other_tables_are_counted(write, choice):
    path = write(REPORT)
    assert table("daily", "symbol,fee", path, "--table", choice, status=1) == ["K,1"]
    assert table("rejects", "line,value", path, "--table", choice, status=1) == ["14,x"]
    summary = run("replay", path, "--table", choice).stderr
    assert "5 another table" in summary and "2 total" in summary and '"Holdings"' in summary


def test_a_profile_chooses_and_a_flag_overrides_it(write, tmp_path):
    profile = saved(tmp_path, 'table = "Fills"', "p.toml")
    assert table("daily", "symbol", write(REPORT), "--profile", profile, status=1) == ["K"]
    assert table("daily", "symbol", write(REPORT), "--profile", profile, "--table", "Working", status=1) == ["W"]


def test_a_plain_file_beside_a_report_ignores_the_choice(write):
    assert table("daily", "symbol", write(f"{HEADER}\n{buy('K')}"), "--table", "Fills", "--sheet", "Sheet1") == ["K"]


def test_tables_with_one_header_are_all_read(write):
    path = write(f"Stocks\n{HEADER}\n{buy('K')}\n\nCash\nDay,Sum\n2026-03-02,5\n\nFunds\n{HEADER}\n{buy('F')}")
    assert table("daily", "symbol", path) == ["F", "K"]
    assert table("daily", "symbol", path, "--table", "Funds") == ["F"]


def test_a_last_table_with_the_usual_names_is_read(tmp_path):
    path = saved(tmp_path, f"time,symbol,side,volume,price\n{buy('V')}\n\n{HEADER}\n{buy('K')}")
    assert table("daily", "symbol", path) == ["K"]


def test_a_column_flag_helps_to_find_the_table(write):
    path = write(f"time,zz,side,quantity,price\n{buy('K')}\n\nCash\nDay,Sum\n2026-03-02,5")
    assert table("daily", "symbol", path, "--column", "symbol=zz") == ["K"]


def test_an_empty_table_beside_others_is_no_quiet_success(write):
    assert "no trades" in run("replay", write(f"{HEADER}\n\nCash\nDay,Sum\n2026-03-02,5")).stderr


def test_files_joined_with_cat_are_one_table(tmp_path):
    path = saved(tmp_path, f"\ufeff{HEADER}\n{buy('A')}\n\ufeff{HEADER}\n{buy('B')}")
    assert table("daily", "symbol", path) == ["A", "B"]


def test_the_table_may_lie_far_down(write):
    assert table(
        "daily", "symbol", write("Cash\nDay,Sum\n" + "2026-03-02,5\n" * 90_000 + f"\n{HEADER}\n{buy('K')}")
    ) == ["K"]


def test_a_note_or_an_edit_is_no_header(write):
    rows = [f"action,id,{HEADER}", f"new,a,{buy('A')}", "", "cancel,a,,,,,", f"new,b,{buy('B')}", ""]
    path = write("\n".join([*rows, "Sent by Ann, at the desk", f"new,c,{buy('C')}", "", "Cash", "Day,Sum", "1,2"]))
    assert table("unmatched", "symbol", path) == ["B", "C"]


def test_a_table_of_positions_is_chosen(write, tmp_path):
    ours = saved(tmp_path, f"{HEADER}\n2026-03-02,K,buy,10,5", "ours.csv")
    assert run("reconcile", ours, "--positions", write(REPORT), "--theirs-table", "Holdings").returncode == 0


JOIN = """
[columns]
id = "refid"
symbol = "asset"
quantity = "amount"
price = "paid.unit"

[[join]]
by = ["refid"]
keep = { type = "trade", amount = "[0-9]*" }
[join.with]
paid = { type = "trade", amount = "-*" }
charge = { type = "fee" }

[[rule]]
when = { type = "trade", "paid.asset" = "?*" }
set = { side = "buy", currency = "{paid.asset}", order = "{charge.amount}" }
stop = true

[[rule]]
reject = "is alone"
"""
LEDGER = "refid,time,type,asset,amount,unit,side"


def test_rows_are_joined(write, tmp_path):
    rows = ["a,@,trade,EUR,-50,25,", "b,@,trade,L,1,,", "a,@,trade,K,2,,", "c,@,fee,EUR,7,,", "b,@,fee,USD,3,,"]
    rows += ["b,@,trade,USD,-9,9,", ",@,trade,M,1,,", ",@,trade,USD,-1,1,"]
    args = [write("\n".join([LEDGER, *rows]).replace("@", "2026-03-02")), "--profile", saved(tmp_path, JOIN, "p.toml")]
    assert table("daily", "id,symbol,price,currency,order", *args, status=1) == ["a,K,25,EUR,", "b,L,9,USD,3"]
    assert table("rejects", "line", *args, status=1) == ["5", "8", "9"]
    done = run("replay", *args, "--print", "daily", "--format", "csv")
    assert "3 joined to another row" in done.stderr and "paid" not in done.stdout


def test_a_damaged_row_is_not_joined(tmp_path):
    path = saved(tmp_path, f"{LEDGER}\na,2026-03-02,trade,K,2,,\na,2026-03-02,trade,EUR,-1,250,25,")
    reasons = table("rejects", "reason", path, "--profile", saved(tmp_path, JOIN, "p.toml"), status=1)
    assert reasons[0] == "is alone" and "8 cells where the header has 7" in reasons[1]


def test_one_large_group_is_joined_in_order(tmp_path):
    count = 50_000
    rows = [f"a,2026-03-02,trade,K,{n + 1},," for n in range(count)]
    rows += [f"a,2026-03-02,trade,EUR,-1,{n + 1}," for n in range(count)]
    profile = saved(tmp_path, JOIN.replace('id = "refid"', ""), "p.toml")
    read = table("daily", "quantity,price", saved(tmp_path, "\n".join([LEDGER, *rows])), "--profile", profile)
    assert read == [f"{n + 1},{n + 1}" for n in range(count)]


@pytest.mark.parametrize(("text", "profile"), [(LEDGER, JOIN), (REPORT, 'table = "Fills"')], ids=["join", "table"])
def test_such_a_file_cannot_be_followed(serve, tmp_path, text, profile):
    server = serve("--follow", saved(tmp_path, text), "--profile", saved(tmp_path, profile, "p.toml"))
    eventually(lambda: "cannot be followed" in server.log())
    assert server.rows() == []
