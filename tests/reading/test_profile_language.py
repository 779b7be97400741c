"""What a profile can say."""

from running import run, saved, table


def test_figures_and_parts_of_cells(tmp_path):
    file = saved(
        tmp_path, "When;Text;;Money\n02.03.2026;Koop 1.000 ABC;EUR;-2500,50\n03.03.2026;Verkoop 400 ABC;EUR;1200,00"
    )
    profile = saved(
        tmp_path,
        r"""
        decimal = "comma"
        [columns]
        trade_date = "#1"
        currency = "Text+1"
        [[rule]]
        set.side = { from = "{Text}", pattern = '^(\w+)' }
        set.symbol = { from = "{Text}", pattern = '(\w+)$' }
        set.quantity = { from = "{Text}", pattern = ' ([\d.]+) ' }
        set.price = { from = "{Money}", divide_by = { from = "{Text}", pattern = ' ([\d.]+) ' }, absolute = true }
        set.fee = "0.5"
        """,
        "p.toml",
    )
    assert table("unmatched", "currency,quantity,price,fee", file, "--profile", profile) == ["EUR,600,2.5005,0.3"]


def test_one_row_as_two_trades(tmp_path):
    file = saved(tmp_path, "id,symbol,qty,In,Out,Bought,Sold\nr1,MESH6,2,2026-03-02,2026-03-03,5000,5001.25")
    profile = saved(
        tmp_path,
        """
        futures = true
        [[rule]]
        set = { side = "buy", trade_date = "{In}", price = "{Bought}" }
        also = { side = "sell", trade_date = "{Out}", price = "{Sold}" }
        """,
        "p.toml",
    )
    assert table("matches", "open_id,close_id,pnl", file, "--profile", profile) == ["r1,r1/2,12.5"]


def test_a_rule_may_warn(tmp_path):
    file = saved(tmp_path, "id,date,action,symbol,quantity,price\na,2026-03-02,Gift,X,1,0\nb,2026-03-02,Odd,X,,")
    profile = saved(
        tmp_path,
        """
        [[rule]]
        when = { action = "Gift" }
        set = { action = "buy" }
        warn = "has no cost"
        stop = true
        [[rule]]
        skip = "unknown"
        warn = "is a new kind"
        """,
        "p.toml",
    )
    assert table("warnings", "id,message", file, "--profile", profile) == [
        ',is a new kind (action "Odd")',
        'a,has no cost (action "Gift")',
    ]


def test_a_bad_formula_names_its_place(tmp_path):
    file = saved(tmp_path, "id,date,side,symbol,quantity,price,n\na,2026-03-02,buy,X,1,5,0")
    done = run(
        "replay", file, "--profile", saved(tmp_path, "[[rule]]\nset.symbol = { from = 'x', pattern = '(' }", "p.toml")
    )
    assert done.returncode == 2 and "p.toml:2" in done.stderr
    profile = saved(tmp_path, "[[rule]]\nset.price = { from = '{price}', divide_by = '{n}' }", "p.toml")
    assert table("rejects", "line,column", file, "--profile", profile, status=1) == ["2,price"]
