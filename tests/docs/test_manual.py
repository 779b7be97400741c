import re
import shlex
import sys

import pytest
from manual import PAGES, Shell, blocks
from server import ROOT, run

RUNNABLE = ("sh", "console", "python")


def by_name(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def shell(tmp_path, server):
    with Shell(tmp_path, server) as opened:
        yield opened


@by_name([page for page in PAGES if blocks(page, *RUNNABLE)])
def test_its_commands_run_and_print_what_it_shows(page, shell):
    for language, text in blocks(page, *RUNNABLE):
        if language == "python":
            shell.type(shlex.join([sys.executable, "-B", "-c", text]))
        elif language == "console":
            for command, expected in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.M):
                shown = shell.type(command).strip()
                assert re.fullmatch(re.escape(expected.strip()).replace("…", r"\S*"), shown), shown
        else:
            # Installing needs a registry; python/test_package.py does it without one.
            for line in text.splitlines():
                if not line.startswith("pip install"):
                    shell.type(line)


@by_name([page for page in PAGES if blocks(page, "")])
def test_its_synopses_name_real_commands_and_flags(page, shell):
    for _, text in blocks(page, ""):
        for synopsis in re.split(r"\s(?=deltamatch)", text):
            if named := re.match(r"(deltamatch\S*) ([a-z][a-z-]*(?: \| [a-z]+)*)", synopsis):
                helps = "".join(shell.type(f"{named[1]} {name} --help") for name in named[2].split(" | "))
                assert set(re.findall(r"--[a-z-]+", synopsis)) <= set(re.findall(r"--[a-z-]+", helps)), synopsis


@by_name([page for page in PAGES if blocks(page, "toml")])
def test_its_settings_are_accepted(page, tmp_path):
    day, own = ROOT / "examples/day.csv", tmp_path / "own.csv"
    own.write_text("Fill Nr,time,symbol,side,quantity,Px,Commission\n1,2026-03-02 09:30,K,Kauf,1,5,-1\n")
    command = {"profiles.md": ["replay", own, "--profile"], "reconciliation.md": ["reconcile", day, day, "--rules"]}
    (tmp_path / "desk.toml").touch()
    for _, text in blocks(page, "toml"):
        (tmp_path / "settings.toml").write_text(text)
        is_profile = re.search(r"^\[(database|fix)\]", text, re.M)
        arguments = command.get(page.name, ["replay", day, "--profile" if is_profile else "--config"])
        done = run(*arguments, tmp_path / "settings.toml", env={"BROKER_PASSWORD": "secret"})
        assert done.returncode == 0, done.stderr


@by_name(PAGES)
def test_its_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
