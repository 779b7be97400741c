"""What the command itself tells a person who is typing it."""

import re
import subprocess

import pytest
from manual import Shell
from server import ROOT, run

DAY = ROOT / "examples/day.csv"
# These wait for ever, need a cluster, or write outside the folder.
NOT_RUN = ("serve", "follow", "cluster", "completion")


def commands(*parent):
    return run("complete-words", *parent, "").stdout.split()


def test_every_command_has_an_example_that_works_and_names_its_page(tmp_path, server):
    names = [(name,) for name in commands()] + [("cluster", name) for name in commands("cluster")]
    assert len(names) > 20
    with Shell(tmp_path, server) as shell:
        for name in names:
            text = run(*name, "--help").stdout
            examples = re.findall(r"^  (deltamatch .*)", text, re.M)
            assert examples and (ROOT / re.search(r"docs/\w+\.md", text)[0]).exists(), name
            for example in examples:
                assert example.startswith(f"deltamatch {' '.join(name)}")
                flags = set(re.findall(r" (--[a-z-]+)", example))
                assert flags <= set(
                    run(
                        "complete-words", *(example.split()[1:3] if name[0] == "cluster" else name), "--"
                    ).stdout.split()
                )
                if name[0] not in NOT_RUN:
                    shell.type(example)


@pytest.mark.parametrize(
    "words, hint",
    [
        (["repaly", DAY], "Did you mean replay?"),
        (["replay", DAY, "--methd", "fifo"], "--methd is not a flag of `deltamatch replay`. Did you mean --method?"),
        (["replay", DAY, "--method", "fifi"], "Did you mean fifo?"),
        (["show", "positions", "--stroe", "book"], "Did you mean --store?"),
        (["show", "unmatchd", "--store", "book"], "Did you mean unmatched?"),
        (["cluster", "init", "--partitons=2"], "Did you mean --partitions?"),
        (["replay", DAY, "--column", "prise=price"], "Did you mean price?"),
        (["replay", DAY, "--column", "price=Prise"], 'Did you mean "price"?'),
        (["report", "pnl", DAY, "--by", "symbl"], "Did you mean symbol?"),
        (["replay", "-"], "Did you mean --column 'quantity=quantty' --column 'price=prize'?"),
    ],
)
def test_a_slip_gets_a_suggestion(words, hint):
    done = run(*words, input="time,symbol,side,quantty,prize\n2026-03-02,K,buy,1,5\n")
    assert (done.returncode, hint in done.stderr) == (2, True), done.stderr


def test_a_misspelt_column_that_is_not_required_is_not_passed_over_in_silence():
    rows = "time,symbol,side,quantity,price,acount,comission,multiplyer\n"
    said = run(
        "replay",
        "-",
        "--print",
        "warnings",
        input=rows + "2026-03-02,K,buy,1,5,A,1,100\n2026-03-02,K,buy,1,5,B,1,100\n",
    )
    assert all(words in said.stdout for words in ("account=acount", "looks like a fee", "multiplier=multiplyer"))


@pytest.mark.parametrize(
    "line, offered",
    [
        ("rep", ["replay", "report"]),
        ("show --store book un", ["unmatched"]),
        ("replay --method l", ["lifo", "lofo"]),
        ("replay --strict --dr", ["--dry-run"]),
        ("cluster i", ["init"]),
        ("replay exam", []),
    ],
)
def test_bash_completes(tmp_path, server, line, offered):
    script = f'eval "$(deltamatch completion bash)"; COMP_WORDS=(deltamatch {line}); COMP_CWORD={len(line.split())}'
    with Shell(tmp_path, server) as shell:
        shown = subprocess.check_output(
            ["bash", "-c", script + '; _deltamatch; echo "${COMPREPLY[@]}"'], env=shell.env, text=True
        )
    assert shown.split() == offered
