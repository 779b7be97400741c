"""Rows to send."""

import random

HEADER = "action,id,ref,time,account,symbol,side,quantity,price,fee,ratio,note\n"
MORNING = 1_778_490_000


def trade(name, side="buy", quantity=10, price=5, account="A", symbol="K", second=0, note=""):
    return f"new,{name},,{MORNING + second},{account},{symbol},{side},{quantity},{price},,,{note}\n"


def amend(name, ref, account="", quantity="", price=""):
    return f"amend,{name},{ref},,{account},,,{quantity},{price},,,\n"


def cancel(name, ref):
    return f"cancel,{name},{ref},,,,,,,,,\n"


def batch(*rows):
    return HEADER + "".join(rows)


def lots(count, start=0, note=""):
    """Trades that all stay open."""
    numbers = range(start, start + count)
    return [trade(f"L{n}", account=f"A{n % 97}", symbol=f"S{n % 13}", second=n, note=note) for n in numbers]


def statement_after_lots():
    """A later row for each account of `lots`, so that every one of those trades is a break."""
    return [trade(f"theirs{n}", account=f"A{n}", symbol="Z", second=10**5) for n in range(97)]


def busy_day(seed, count, prefix=""):
    """Trades, late trades, splits, and edits that may come before their trade or move it. None is rejected."""
    chance = random.Random(seed)
    accounts = [prefix + name for name in "ABC"]
    rows, edited = [], set()
    for n in range(count):
        name, roll = f"{prefix}t{n}", chance.random()
        ref = f"{prefix}t{max(0, n + 2 - chance.randrange(40))}"
        if roll < 0.2 and ref not in edited:
            edited.add(ref)
            change = chance.choice([{"price": n}, {"quantity": 1 + n % 9}, {"account": chance.choice(accounts)}])
            rows.append(cancel("c" + name, ref) if roll < 0.05 else amend("a" + name, ref, **change))
        elif roll > 0.995:
            rows.append(f"split,s{name},,{MORNING + n},{accounts[0]},K,,,,,{chance.choice(['2:1', '1:2'])},\n")
        else:
            second = 600 * (n - chance.choice([0] * 9 + [chance.randrange(200)]))
            side, account, symbol = chance.choice(["buy", "sell"]), chance.choice(accounts), chance.choice("KM")
            note = chance.choice(["", "", "é ✓", "x"])
            rows.append(trade(name, side, chance.randint(1, 30), f"{n % 50}.25", account, symbol, second, note))
    return rows


def in_batches(rows, seed, largest=12):
    chance = random.Random(seed)
    while rows:
        size = chance.randint(1, largest)
        yield batch(*rows[:size])
        rows = rows[size:]
