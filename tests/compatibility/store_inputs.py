"""What was booked into the frozen stores. The tests send some of it again."""

HEADER = "action,id,ref,time,account,symbol,currency,side,quantity,price,fee,multiplier,effect,lot,order,ratio,venue\n"

EDITS_CONFIG = """
method = "fifo"
[methods]
LAST = "lifo"
HIGH = "hifo"
LOW = "lofo"
POOL = "average"
[multipliers]
"FUT*" = 50
"""
_ONE_FOR_EACH_METHOD = "".join(
    f"new,{account.lower()}{number},,2025-03-03T1{number}:30:00Z,{account},BOLT,USD,{side},{size},{price},0.3,,,,,,\n"
    for account in ("LAST", "HIGH", "LOW", "POOL")
    for number, (side, size, price) in enumerate([("buy", 3, 20), ("buy", 3, 41), ("buy", 3, 9), ("sell", 4, 30)])
)
EDITS = [
    HEADER + "new,a1,,2025-03-03T10:00:00Z,DESK,ACME,USD,buy,100,187.5,1,,,,o1,,X\n"
    "new,a2,,2025-03-03T10:01:00Z,DESK,ACME,USD,buy,50,188,,,,,o1,,Zürich\n"
    "new,a3,,2025-03-03T11:00:00Z,DESK,ACME,USD,sell,20,189.25,1.2,,,a2,,,\n"
    "new,f1,,2025-03-03T12:00:00Z,DESK,FUT1,USD,sell,3,5000.25,-0.5,,,,,,\n"
    "new,w1,,2025-03-03T12:30:00Z,DESK,WARRANT,EUR,buy,7,1.5,0.7,10,open,,,,\n"
    "new,w2,,2025-03-03T12:31:00Z,DESK,WARRANT,EUR,sell,2,1.75,,10,open,,,,\n"
    "new,u1,,2025-03-03T13:00:00Z,DESK,ORPHAN,USD,sell,5,3,,,close,,,,\n"
    "new,,,2025-03-03T13:30:00Z,DESK,NAMELESS,USD,buy,1,2,,,,,,,\n"
    "amend,e1,b1,,,,,,,186,,,,,,,\n"
    "cancel,e2,never,,,,,,,,,,,,,,\n" + _ONE_FOR_EACH_METHOD,
    HEADER.replace("\n", ",note\n") + "new,b1,,2025-03-04T10:00:00Z,DESK,ACME,USD,buy,10,999,0.1,,,,,,Y,\n"
    'amend,e3,a1,,,,,,90,,,,,,,,,"a ""quoted"", note"\n'
    "split,s1,,2025-03-04T20:00:00Z,,ACME,,,,,,,,,,3:1,,\n"
    "split,s2,,2025-03-04T20:00:00Z,POOL,BOLT,,,,,,,,,,1:3,,\n"
    "expire,x1,,2025-03-04T21:00:00Z,DESK,WARRANT,,,1,0.25,0.1,,,,,,,\n"
    "cancel,e4,high1,,,,,,,,,,,,,,,\n"
    "new,b2,,2025-03-03T09:00:00Z,DESK,ORPHAN,USD,buy,2,1,,,,,,,,backdated\n",
    HEADER + "new,c1,,2025-03-05T10:00:00Z,DESK,ACME,USD,sell,301,70,3,,,,,,\n"
    "amend,e5,e3,,,,,,,187.25,,,,,,,\n"
    "amend,e6,low2,,LAST,,,,,,,,,,,,\n"
    "expire,x2,,2025-03-05T21:00:00Z,,FUT1,,,2,4990,,,,,,,\n",
    HEADER + "amend,e7,s1,,,,,,,,,,,,,4:1,\n"
    "new,d1,,2025-03-06T10:00:00Z,POOL,BOLT,USD,buy,1,70,,,,,,,\n"
    "amend,e8,not-yet,,DESK,,,,,5,,,,,,,\n",
    HEADER + "cancel,e9,x1,,,,,,,,,,,,,,\nnew,d2,,2025-03-06T11:00:00Z,DESK,ACME,USD,sell,9,50,,,,,,,X\n",
]

FIGURES = [
    HEADER + "new,g1,,2025-03-03T10:00:00.000000001Z,DESK,MANY,,buy,999999999999999,999.999,0.01,,,,,,\n"
    "new,g2,,2025-03-03T10:00:00.000001Z,DESK,MANY,,sell,333333333333333.333333333333333333,0.000000000000000001,,,,,,,\n"
    "new,g3,,2025-03-03T10:00:00.001Z,DESK,DEAR,,buy,0.000000000000000003,999999999999999.999999999999999999,,,,,,,\n"
    "new,g4,,1678-06-01T00:00:00Z,DESK,OLD,,sell,1,-37.63,999999999999999.5,,,,,,\n"
    "new,g5,,2025-03-03T11:00:00Z,DESK,TINY,,buy,123456.123456789012345678,1000000,,0.000000001,,,,,\n"
    "new,g6,,2025-03-03T11:00:00Z,DESK,VAST,,buy,0.5,0,,900000000000000,,,,,\n"
    "new,g7,,2025-03-03T12:00:00Z,POOL,THIRDS,,buy,1,1,1,,,,,,\n"
    "new,g8,,2025-03-03T12:01:00Z,POOL,THIRDS,,buy,2,2.000000000000000001,,,,,,,\n",
    HEADER + "new,h1,,2025-03-04T10:00:00Z,DESK,DEAR,,sell,0.000000000000000001,1,0.000000000000000001,,,,,,\n"
    "new,h2,,2025-03-04T10:00:00Z,POOL,THIRDS,,sell,1,3,,,,,,,\n"
    "amend,h3,g1,,,,,,,999.999999999999999999,,,,,,,\n"
    "split,h4,,2025-03-04T20:00:00Z,DESK,TINY,,,,,,,,,,7:3,\n",
    HEADER + "new,i1,,2025-03-05T10:00:00Z,DESK,OLD,,buy,0.3,-40,,,,,,,\n"
    "new,i2,,2025-03-05T10:00:00Z,DESK,VAST,,sell,0.25,1000,,,,,,,\n",
]
CARRIED = (
    "seq,id,time,trade_date,account,symbol,currency,side,quantity,price,fee,multiplier,effect,lot,order,"
    "original_quantity\n1,k1,2024-12-31T23:00:00Z,2025-01-02,DESK,KEPT,,buy,30,7,0.3,1,open,,,50\n"
)

SERVED = [
    HEADER + "new,a1,,2025-03-03T10:00:00Z,DESK,ACME,USD,buy,10,10,1,,,,,,X\n"
    "new,a2,,2025-03-03T10:30:00Z,DESK,ACME,USD,buy,10,11,1,,,,,,\n"
    "new,a3,,2025-03-03T11:00:00Z,DESK,ACME,USD,sell,4,12,,,,,,,\n",
    HEADER + "new,b1,,2025-03-04T09:00:00Z,DESK,ACME,USD,sell,7,13,0.5,,,,,,Y\n"
    "cancel,e1,late,,,,,,,,,,,,,,\namend,e2,late,,,,,,,9,,,,,,,\namend,e3,never,,,,,,,9,,,,,,,\n",
    HEADER + "new,c1,,2025-03-05T10:00:00Z,FUND,BOLT,USD,sell,3,40,,,,,,,\namend,e4,b1,,,,,,,13.5,,,,,,,\n",
]
# Reading it again from the top would repeat its reject, and the two edits that have no ids of their own.
FOLLOWED = HEADER + (
    "new,l1,,2025-03-04T11:00:00Z,FUND,BOLT,USD,buy,5,39,,,,,,,\n"
    "amend,l1,,,,,,,,38,,,,,,,\namend,l1,,,,,,,,37,,,,,,,\n"
    "new,late,,2025-03-04T11:30:00Z,FUND,BOLT,USD,buy,1,39,,,,,,,\n"
    "new,l2,,soon,FUND,BOLT,USD,buy,1,1,,,,,,,\n"
)
# A store remembers a followed file by its absolute path, and this one is the same wherever the server runs.
FOLLOW_CONFIG = '[[follow]]\nname = "fills"\npath = "/proc/self/cwd/fills.csv"\n'

RULES = '[tolerance]\nprice = 0.01\nfee = 0.05\n[window]\ndays = 1\n[aliases.symbols]\n"ACME.N" = "ACME"\n'
# Every account has trades and a statement on each date, and there is no split or expiry.
OURS = [
    HEADER + "new,a1,,2025-03-03T10:00:00Z,DESK,ACME,USD,buy,10,10,1,,,,,,X\n"
    "new,a2,,2025-03-03T10:30:00Z,DESK,BOLT,USD,buy,4,20,,,,,o2,,\n"
    "new,a3,,2025-03-03T10:31:00Z,DESK,BOLT,USD,buy,6,21,,,,,o2,,\n"
    "new,a4,,2025-03-03T11:00:00Z,FUND,COAL,USD,sell,5,30,,,,,,,\n"
    "new,a5,,2025-03-03T12:00:00Z,FUND,DYE,USD,buy,8,40,,,,,,,\n"
    "new,a6,,2025-03-03T13:00:00Z,FUND,ELM,USD,buy,9,50,,,,,,,\n",
    HEADER + "new,b1,,2025-03-04T10:00:00Z,DESK,ACME,USD,sell,3,12,,,,,,,\n"
    "new,b2,,2025-03-04T11:00:00Z,FUND,FLAX,USD,buy,2,60,,,,,,,\n"
    "amend,e1,a6,,,,,,11,,,,,,,,\n",
]
THEIRS = [
    HEADER + "new,m1,,2025-03-03T10:00:00Z,DESK,ACME.N,USD,buy,10,10.01,1.05,,,,,,Q\n"
    "new,m2,,2025-03-03T10:31:00Z,DESK,BOLT,USD,buy,10,20.6,,,,,,,\n"
    "new,m3,,2025-03-03T11:00:00Z,FUND,COAL,USD,sell,5,31,,,,,,,\n"
    "new,m4,,2025-03-03T12:00:00Z,FUND,DYES,USD,buy,8,40,,,,,,,\n",
    HEADER + "new,n1,,2025-03-04T10:00:00Z,DESK,ACME.N,USD,sell,3,99,,,,,,,\n"
    "amend,n2,n1,,,,,,,12,,,,,,,\n"
    "new,n3,,2025-03-04T11:00:00Z,FUND,FLAX,USD,buy,2,61,,,,,,,\n"
    "new,n4,,2025-03-04T12:00:00Z,FUND,GUM,USD,buy,1,70,,,,,,,\n",
]


def long_day(day, count):
    """Enough rows for several blocks of rows and of lots, with edits that reach back into the day before."""
    rows = [
        f"new,d{day}-{n},,2025-03-0{day}T{9 + n // 600:02}:{n // 10 % 60:02}:{n % 10:02}Z,A{max(0, n % 40 - 29)},"
        f"S{n % 2},USD,{'sell' if n % 7 == 0 else 'buy'},{1 + n % 9},{20 + n % 13}.25,,,,,,,\n"
        for n in range(count)
    ]
    edits = [f"amend,e{day}-{n},d{day - 1}-{n},,,,,,,19,,,,,,,\n" for n in range(0, count, 301) if day > 3]
    return HEADER + "".join(rows + edits)


LONG = [long_day(3, 1500), long_day(4, 1100), long_day(5, 100)]
