import io
import zipfile
from subprocess import check_output
from xml.etree import ElementTree

from reporting import cells, report
from server import PROGRAM, replayed, run

TRADES = "id,time,symbol,currency,side,quantity,price\na,2026-03-02,K,USD,buy,10,5\nb,2026-03-03,K,USD,sell,4,7\n"


def test_a_server_reports_with_the_prices_that_it_was_sent_and_keeps_them(server):
    server.post(TRADES)
    bare = server.get("pnl")
    assert (bare["rows"][0]["total"], bare["missing"]) == (None, ['no mark for "K" in USD on or before 2026-03-03'])
    assert server.ask("/v1/pnl", format="csv").headers["deltamatch-missing"] == "1"
    assert 'no mark for "K"' in report("pnl", "--url", server.url, status=1)[1]

    assert server.get("marks", "date,symbol,price\n2026-03-03,K,1\n2026-03-02,K,5\n")["accepted"] == 2
    server.get("marks", "date,symbol,price\n2026-03-03,K,6\n")
    server.get("rates", "Date,USD,\n2026-03-01,2,\n")
    assert server.ask("/v1/marks", "date,symbol,price\n2026-03-03,K,9\n2026-03-04,K,x\n").status == 400
    assert server.column("total", "pnl", by="day") == ["14"]
    assert server.column("gain", "gains", base="EUR") == ["4"]
    assert server.column("total", "pnl", version=1) == ["10"]
    for place in (("--url", server.url), ("--store", server.store)):
        assert cells(report("pnl", *place, "--base", "EUR")[0], "currency,total") == ["EUR,7"]
    for order, closes in (("mdy", 1), ("dmy", 0)):
        assert len(report("gains", "--url", server.url, "--to", "04/02/2026", "--date-order", order)[0]) == closes
    assert run("restore", "--store", server.store, "--version", 2, "--to", server.folder / "copy").returncode == 0
    assert cells(report("pnl", "--store", server.folder / "copy")[0], "total") == ["14"]


def test_a_table_of_rates_that_may_be_for_another_base_is_refused_and_blanks_are_kept(server):
    server.post(TRADES)
    server.get("rates", "Date,USD,GBP\n2026-03-02,2,1\n", base="GBP")
    assert server.ask("/v1/rates", "Date,USD\n2026-03-02,1.6\n", base="GBP").status == 400
    server.get("marks", "date,symbol,price\n2026-03-02,K,5\n2026-03-03,K,\n")
    server.get("rates", "date,currency,rate\n2026-03-03,USD,\n", base="EUR")
    reply = server.get("pnl", base="EUR")
    assert [row["realized"] for row in reply["rows"]] == ["4"]
    assert [warning["message"].split(",")[0] for warning in reply["warnings"]] == [
        f"its line for 2026-03-03 has no {figure}" for figure in ("price", "rate")
    ]


def test_in_a_workbook_a_long_whole_number_keeps_its_digits():
    rows = b"id,time,symbol,side,quantity,price,card_rate\na,2026-03-02,K,buy,1,5,1234567890123456789\n"
    written = check_output([PROGRAM, "replay", "-", "--format", "xlsx"], input=rows)
    assert sheet_cells(written)[0]["card_rate"] == ("inlineStr", "1234567890123456789")


def sheet_cells(workbook):
    sheet = ElementTree.fromstring(zipfile.ZipFile(io.BytesIO(workbook)).read("xl/worksheets/sheet1.xml"))
    assert sheet.find(".//{*}f") is None
    head, *rows = [{cell.get("r").rstrip("0123456789"): cell for cell in row} for row in sheet.findall(".//{*}row")]
    return [
        {"".join(head[at].itertext()): (cell.get("t", "n"), "".join(cell.itertext())) for at, cell in row.items()}
        for row in rows
    ]


def test_in_a_workbook_figures_are_numbers_and_text_stays_text(server, tmp_path):
    texts = ["=1+1", "007", "1e5", "_x0041_", "<r>&</r>", "a\x01b", "naïve"]
    rows = "id,time,symbol,side,quantity,price,cost centre\n"
    rows += "".join(f'"{text}",2026-03-02T10:00:00Z,K,buy,2.5,0.1,"{text}"\n' for text in texts)
    server.post(rows)
    served = server.ask("/v1/unmatched", format="xlsx").body
    written = check_output([PROGRAM, "replay", "-", "--format", "xlsx"], input=rows.encode())
    assert sheet_cells(served) == sheet_cells(written)
    assert {row["id"][0] for row in sheet_cells(written)} == {"inlineStr"}
    assert {(row["quantity"], row["trade_date"]) for row in sheet_cells(written)} == {(("n", "2.5"), ("n", "46083"))}

    assert run("replay", "-", "--out", tmp_path / "out", "--format", "xlsx", input=rows).returncode == 0
    again = check_output([PROGRAM, "replay", tmp_path / "out/unmatched.xlsx"], text=True)
    assert replayed(again) == replayed(rows)
    assert server.ask("/v1/unmatched", format="xlsx", limit=1).status == 400
