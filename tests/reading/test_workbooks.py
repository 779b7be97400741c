import gzip
import os
import struct
import subprocess

import pytest
from running import run, saved, table
from server import eventually
from workbooks import Xml, number, parts_of, sheet, with_prefix, workbook, zipped

HEADER = "time,symbol,side,quantity,price,note"
TIME = "2026-03-02 09:30:00"


def buy(symbol="K", time=TIME, quantity=10, price=5, note=""):
    return [time, symbol, "buy", quantity, price, note]


@pytest.fixture
def book(tmp_path):
    return lambda sheets, **more: saved(tmp_path, workbook(sheets, **more), "book.xlsx")


def refusal(*args):
    done = run("replay", *args)
    assert done.returncode == 2, done.stderr
    return done.stderr


@pytest.mark.parametrize(
    "stored",
    [
        lambda xml: xml,
        with_prefix,
        lambda xml: ('<?xml version="1.0" encoding="UTF-16"?>' + xml).encode("utf-16"),
        lambda xml: xml.encode("utf-16-be"),
        lambda xml: "\ufeff" + xml.replace("><", ">\r\n  <"),
    ],
)
@pytest.mark.parametrize("folder", ["", "/xl/", "../xl/"])
def test_a_workbook_reads_as_its_csv_does(tmp_path, stored, folder):
    rows = [
        buy(Xml('<c t="s"><v>0</v></c>'), number("46083.395833333336", 1), "1.5E3", number("52.069999999999993")),
        buy("Ü", quantity=number("1.0000000000000001E-5"), price=number("7.0"), note='a, "b"\nc'),
    ]
    parts = parts_of(sheet("Trades", [], HEADER, *rows), strings="<si><t>K</t></si>", formats=[22], folder=folder)
    path = saved(tmp_path, zipped({name: stored(xml) for name, xml in parts.items()}), "book.xlsx")
    text = saved(tmp_path, f'{HEADER}\n{TIME},K,buy,1500,52.07,\n{TIME},Ü,buy,0.00001,7,"a, ""b""\nc"')
    columns = "id,time,symbol,quantity,price,note"
    assert table("daily", columns, path) == table("daily", columns, text)


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('<c t="s"><v>0</v></c>', "rich text"),
        ('<c t="s"><v>1</v></c>', "a\tb_x0041_é😀_xZ"),
        ('<c t="str"><f>A1</f><v>cached</v></c>', "cached"),
        ("<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>", "0.3"),
        ('<c t="e"><v>#DIV/0!</v></c>', "#DIV/0!"),
        ('<c t="b"><v>1</v></c>', "TRUE"),
        ('<c t="d"><v>2026-03-02T09:30:00</v></c>', "2026-03-02T09:30:00"),
        ("<c><v>12345678901234567891</v></c>", "12345678901234567891"),
        ("<c><v>1.234567890123456E+15</v></c>", "1234567890123456"),
    ],
)
def test_kinds_of_cell(book, cell, text):
    strings = (
        '<si><r><rPr><b/></rPr><t>rich</t></r><r><t xml:space="preserve"> </t></r><r><t>text</t></r>'
        "<rPh><t>guide</t></rPh></si><si><t>a_x0009_b_x005F_x0041__x00e9__xD83D__xDE00__xZ</t></si>"
    )
    assert table("daily", "note", book(sheet(HEADER, buy(note=Xml(cell))), strings=strings)) == [text]


@pytest.mark.parametrize(
    ("code", "stored", "text"),
    [
        (14, "46083", "2026-03-02"),
        (22, "46083", "2026-03-02 00:00:00"),
        (21, "0.39583333333333331", "09:30:00"),
        (31, "46083", "2026-03-02"),
        (14, "59", "1900-02-28"),
        ("dd/mm/yyyy\\ hh:mm", "46083.39583", TIME),
        ("[$-409]mmm d;@", "46083.999999999", "2026-03-03"),
        ("yyyy-mm-dd hh:mm:ss.000", "46083.39583475694", TIME + ".123"),
        ('#,##0.00 "days";[Red]-0', "46083", "46083"),
        ("[$USD] 0.00", "46083.5", "46083.5"),
        ("0.00 USD", "46083.5", "46083.5"),
        ("General", "46083", "46083"),
        ("00000", "700", "00700"),
    ],
)
def test_number_formats(book, code, stored, text):
    assert table("daily", "note", book(sheet(HEADER, buy(note=number(stored, 1))), formats=[code])) == [text]


def test_dates_from_1904(book):
    path = book(sheet(HEADER, buy(time=number(44621, 1))), formats=[14], settings='<workbookPr date1904="true"/>')
    assert table("daily", "trade_date", path) == ["2026-03-02"]


def test_an_id_that_lost_digits_is_rejected(book):
    path = book(sheet("id," + HEADER, [number("1.2345678901234501E+18"), *buy()]))
    assert "rounded" in table("rejects", "reason", path, status=1)[0]


@pytest.mark.parametrize(("value", "settings"), [("<v/>", ""), ("<v>0</v>", '<calcPr fullCalcOnLoad="1"/>')])
def test_a_formula_that_was_never_calculated_is_no_number(book, value, settings):
    done = run("replay", book(sheet(HEADER, buy(price=Xml(f"<c><f>2*3</f>{value}</c>"))), settings=settings))
    assert (done.returncode, "=2*3" in done.stderr, "never calculated" in done.stderr) == (1, True, True)


@pytest.mark.parametrize("flags", [[], ["--decimal", "comma"]])
def test_stored_numbers_are_not_read_by_the_mark_of_those_in_text(book, flags):
    path = book(sheet(HEADER, buy(quantity=1.234, price="3,10")))
    assert table("daily", "quantity,price", path, *flags) == ["1.234,3.1"]


def test_sparse_and_merged_cells(book):
    def row(at, **cells):
        stored = (f'<c r="{name}{at}" t="str"><v>{text}</v></c>' for name, text in cells.items())
        return Xml(f'<row r="{at}">{"".join(stored)}<c r="XFD{at}" s="0"/></row>')

    merges = '<mergeCells><mergeCell ref="B1:G2"/><mergeCell ref="B5:B6"/></mergeCells>'
    rows = [
        row(1, B="Report"),
        row(4, B="account", C="time", E="symbol", F="side", G="quantity", H="price"),
        row(5, B="A", C=TIME, E="K", F="buy", G=1, H=5),
        row(6, C=TIME, E="L", F="buy", G=2, H=5),
        row(1048576, C=TIME, E="M", F="buy", G=3, H=5),
    ]
    assert table("daily", "account,symbol", book(sheet(*rows, after=merges))) == ["A,K", "A,L", "default,M"]


def test_a_merged_fee_is_paid_once(book):
    merges = '<mergeCells><mergeCell ref="G2:G3"/></mergeCells>'
    path = book(sheet(HEADER + ",fee", [*buy(), 2], buy("L"), after=merges))
    assert table("daily", "fee", path)[0] == "2" != table("daily", "fee", path)[1]
    assert "merged" in run("replay", path).stderr


def test_a_message_gives_the_sheet_and_the_row(book):
    first = sheet(HEADER, buy(note="two\nlines"), [], [], buy(price="x"), *[buy(f"S{n}") for n in range(5000)])
    second = sheet("March", [], HEADER + ",,", buy("L"), buy(quantity=0))
    path = book(first)
    assert table("rejects", "file,line", path, status=1) == [f"{path},5"]
    book({"Feb": first, "Mar": second})
    assert table("rejects", "file,line", path, status=1) == [f"{path}[Feb],5", f"{path}[Mar],5"]
    assert len(table("daily", "id", path, status=1)) == 5002


def test_a_row_that_the_engine_rejects_keeps_its_text(book):
    rows = [["a", *buy(note="x\ny")], [], ["a", *buy(price=6)], ["b", *buy()]]
    assert table("rejects", "line,text", book(sheet("id," + HEADER, *rows)), status=1) == [f"4,a,{TIME},K,buy,10,6,"]


def test_a_brokers_event_may_span_sheets(book):
    header = "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount"
    option = "XYZ 03/20/2026 50.00 C,CALL XYZ"
    rows = [f"03/02/2026,Buy to Open,{option},1,$2.00,,-$200.00", f"03/20/2026,Exchange or Exercise,{option},-1,,,"]
    path = book({"a": sheet(header, *rows), "b": sheet(header, "03/20/2026,Buy,XYZ,XYZ INC,100,$50.00,,-$5000.00")})
    assert table("unmatched", "symbol,price", path) == ["XYZ,52"]


def test_choosing_sheets(book):
    sheets = {
        "Cover": sheet("Statement", "Name,Ann"),
        "Fills": sheet(HEADER, buy("F")),
        "Orders": sheet(HEADER + ",tif", buy("O"), buy("P")),
        "Old": sheet(HEADER, buy("H")),
    }
    path = book(sheets, hidden=["Old"])
    assert 'the sheet "Fills", the sheet "Orders". Choose one with --sheet' in refusal(path)
    assert table("daily", "symbol", path, "--sheet", "f*") == ["F"]
    assert table("daily", "symbol", path, "--sheet", "O*") == ["O", "P"]
    assert table("daily", "symbol", path, "--sheet", "old") == ["H"]
    summary = run("replay", path, "--sheet", "Fills").stderr
    assert "3 another table" in summary and '"Orders", "Old" (hidden)' in summary
    assert '"Cover", "Fills"' in refusal(path, "--sheet", "nope")


def test_a_header_that_lacks_a_column_is_placed(book):
    path = book({"Cover": sheet("Statement"), "Fills": sheet([], [], [], "time,symbol,side,quantity,what", buy())})
    assert 'sheet "Fills"' in refusal(path) and "line 4" in refusal(path)
    assert 'symbol = "symbol"' in run("inspect", path).stdout


def test_an_empty_workbook_is_an_empty_day(book):
    assert table("daily", "id", book(sheet())) == []


def test_every_command_takes_one(book, tmp_path):
    path = book(sheet(HEADER, buy()))
    command = [os.environ["DELTAMATCH_PROGRAM"], "replay", "-", "--print", "daily", "--format", "csv"]
    assert b",K," in subprocess.run(command, input=gzip.compress(path.read_bytes()), capture_output=True).stdout
    assert "a workbook" in run("inspect", path).stdout
    assert run("reconcile", saved(tmp_path, f"{HEADER}\n{TIME},K,buy,10,5,"), path).returncode == 0
    tables = {"Cover": sheet("Hello"), "Held": sheet("symbol,quantity,multiplier", ["K", 10, 50])}
    other = saved(tmp_path, workbook(tables), "other.xlsx")
    assert run("reconcile", path, "--positions", other).returncode == 0
    assert table("daily", "multiplier", path, "--instruments", other) == ["50"]
    saved(tmp_path, workbook(tables | {"Held": sheet("symbol,quantity,multiplier", [], [], "K,x,x")}), "other.xlsx")
    assert "other.xlsx[Held]:4" in run("reconcile", path, "--positions", other).stderr
    assert "other.xlsx[Held]:4" in refusal(path, "--instruments", other)


def test_a_server_takes_one_but_cannot_follow_it(serve, tmp_path):
    (tmp_path / "in").mkdir()
    saved(tmp_path / "in", workbook({"a": sheet(HEADER, buy("A")), "b": sheet(HEADER, buy("B"))}), "book.xlsx")
    saved(tmp_path, workbook(sheet(HEADER, buy("X"))), "followed.xlsx")
    server = serve("--follow", "in", "--follow", "followed.xlsx")
    server.post(workbook({"c": sheet(HEADER, buy("C")), "d": sheet(HEADER, buy("D"))}), sheet="d")
    eventually(lambda: sorted(server.column("symbol")) == ["A", "B", "D"])
    eventually(lambda: "cannot be followed" in server.log())


def with_declared_size(packed, size):
    """Of the last part."""
    at = packed.rindex(b"PK\x01\x02") + 24
    return packed[:at] + struct.pack("<I", size) + packed[at + 4 :]


def far_cell(name):
    return Xml(f'<row><c r="{name}"><v>1</v></c></row>')


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: with_declared_size(workbook(sheet(HEADER)), 300 << 20), "over 256 MiB"),
        (lambda: with_declared_size(workbook(sheet(HEADER, after=" " * (1 << 20))), 500), "declares"),
        (lambda: workbook(sheet(HEADER, far_cell("XFD1048576"))), "past column 2000"),
        (lambda: workbook(sheet(HEADER, far_cell("A99999999"))), "past the last"),
        (lambda: workbook(sheet(far_cell("BXX1"), *[[1]] * 140_000)), "over 256 MiB"),
        (
            lambda: workbook(sheet(*[[Xml('<c t="s"><v>0</v></c>')]] * 300), strings=f"<si><t>{'x' * 10**6}</t></si>"),
            "over 256 MiB",
        ),
        (lambda: workbook(sheet(HEADER, [Xml('<c t="s"><v>7</v></c>')])), "shared string"),
        (lambda: workbook(sheet(HEADER, buy())[:-40]), "cut short"),
        (lambda: workbook(sheet(HEADER))[:-30], "cut short"),
        (lambda: zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": ""}), ".ods"),
        (lambda: workbook("not XML"), "no list of rows"),
        (lambda: zipped({"trades.csv": HEADER}), "unpack it"),
        (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), ".xls workbook"),
        (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "EncryptedPackage".encode("utf-16-le"), "is encrypted"),
    ],
)
def test_what_cannot_be_read_says_why(tmp_path, make, message):
    assert message in refusal(saved(tmp_path, make(), "book.xlsx"))


def test_a_workbook_with_trades_and_prices_gives_each_from_its_own_sheet(book):
    trades = sheet("date,symbol,currency,side,quantity,price", "2026-03-02,K,USD,buy,1,5", "2026-03-03,K,USD,buy,1,5")
    prices, rates = sheet("date,symbol,price", "2026-03-02,K,9"), sheet("date,currency,rate", "2026-03-02,USD,2")
    path = book({"Trades": trades, "Prices": prices, "FX": rates})
    done = run(
        "report", "pnl", path, "--sheet", "Trades", "--marks", path, "--rates", path, "--base", "EUR", "--format", "csv"
    )
    assert done.stdout.splitlines()[1] == "default,EUR,0,4,4,4,0", done.stderr
