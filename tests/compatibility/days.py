"""Rows that several tests book. Their dates are long past, so that retention treats them alike on any day."""

HEADER = "action,id,ref,time,account,symbol,side,quantity,price,fee,venue\n"

# Versions 1 to 5: the second t4 is a resend.
DAY = HEADER + (
    "new,t1,,2025-03-03T14:30:00Z,DESK,ACME,buy,100,187.50,1.00,X\n"
    "new,t2,,2025-03-03T14:31:00Z,DESK,ACME,buy,50,188.00,0.50,Y\n"
    "new,t3,,2025-03-03T14:45:00Z,DESK,ACME,sell,120,189.25,1.20,\n"
    "new,t4,,2025-03-03T15:02:00Z,FUND,BOLT,sell,40,410.00,0.40,\n"
    "new,t4,,2025-03-03T15:02:00Z,FUND,BOLT,sell,40,410.00,0.40,\n"
    "amend,t5,t2,,DESK,,,,187.90,,\n"
)
LOT = "id quantity price"
DAY_LOTS = ["t2 30 187.9", "t4 40 410"]

# It agrees with `DAY` but for the price of t4. Both accounts have a statement of the same date.
STATEMENT = HEADER + (
    "new,t1,,2025-03-03T14:30:00Z,DESK,ACME,buy,100,187.50,1.00,\n"
    "new,t2,,2025-03-03T14:31:00Z,DESK,ACME,buy,50,187.90,0.50,\n"
    "new,t3,,2025-03-03T14:45:00Z,DESK,ACME,sell,120,189.25,1.20,\n"
    "new,t4,,2025-03-03T15:02:00Z,FUND,BOLT,sell,40,410.10,0.40,\n"
)

# Every input setting changes how this is read.
LOCAL = "Nr;time;symbol;side;quantity;price\nn1;03/04/2025 10:00;CAFÉ;buy;2;1,250\n".encode("latin-1")
LOCAL_WITH_ID = LOCAL.replace(b"Nr", b"id")
LOCAL_PROFILE = '[columns]\nid = "Nr"\n'
LOCAL_INPUT = {
    "timezone": "Europe/Zurich",
    "date_order": "dmy",
    "decimal": "comma",
    "encoding": "ISO-8859-1",
    "account": "ALPS",
    "currency": "CHF",
}
LOCAL_COLUMNS = "id time account symbol currency price"
LOCAL_ROWS = ["n1 2025-04-03T08:00:00Z ALPS CAFÉ CHF 1.25"]


def local_flags(prefix="--"):
    return [part for name, value in LOCAL_INPUT.items() for part in (prefix + name.replace("_", "-"), value)]


def local_toml(separator="\n"):
    return separator.join(f'{name} = "{value}"' for name, value in LOCAL_INPUT.items())


def trade(name, side="buy", quantity=1, price=10, account="DESK", symbol="ACME", time="2025-03-04T10:00:00Z"):
    return f"new,{name},,{time},{account},{symbol},{side},{quantity},{price},,\n"


def batch(*rows):
    return HEADER + "".join(rows)
