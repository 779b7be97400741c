"""Rows for both sides of a reconciliation."""

import csv
import io
import json

COLUMNS = ["action", "id", "ref", "time", "account", "symbol", "side", "quantity", "price", "fee", "order", "ratio"]


def row(id, day, symbol, side="", quantity="", price="", account="A", clock="15:00:00", **more):
    time = f"2026-03-{day:02}T{clock}Z"
    return {
        "id": id,
        "time": time,
        "account": account,
        "symbol": symbol,
        "side": side,
        "quantity": quantity,
        "price": price,
    } | more


def text(*rows):
    out = io.StringIO()
    writer = csv.DictWriter(out, COLUMNS, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def parsed(table):
    return list(csv.DictReader(io.StringIO(table)))


def cells(rows, columns):
    return [",".join(str(one[name] if one[name] is not None else "") for name in columns.split(",")) for one in rows]


def act(server, action, seq, headers=None, query=None, **body):
    return server.ask(f"/v1/breaks/{action}", json.dumps({"seq": seq} | body), headers, **(query or {}))
