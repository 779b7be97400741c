"""The package as a user gets it, outside the checkout. Its dependencies are this environment's."""

import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from server import ROOT, environment
from trades import batch, trade

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
ALONE = ["--no-deps", "--no-build-isolation", "--no-index"]


def wheel(folder):
    subprocess.run([*PIP, "wheel", *ALONE, "--wheel-dir", folder, ROOT / "python"], check=True)
    return next(folder.glob("deltamatch-*.whl"))


def git_url(folder):
    shutil.copytree(ROOT / "python", folder / "repository/python")
    git = ["git", "-C", folder / "repository", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add the package"]):
        subprocess.run([*git, *command], check=True)
    return f"git+file://{folder}/repository#subdirectory=python"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_installed_it_runs_its_example_and_its_command(server, tmp_path, source):
    site = tmp_path / "site"
    subprocess.run(
        [*PIP, "install", *ALONE, "--root-user-action=ignore", "--target", site, source(tmp_path)], check=True
    )
    assert (site / "deltamatch/py.typed").exists()
    server.post((ROOT / "examples/day.csv").read_text())
    server.post("id,time,symbol,side,quantity,price,effect\nc,2026-03-02T16:00:00Z,AAPL,sell,5,190,close\n")

    def output(*command):
        env = environment({"PYTHONPATH": str(site)})
        return subprocess.run(command, cwd=tmp_path, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout

    example = shutil.copy(ROOT / "examples/exposure.py", tmp_path)
    assert [line.split() for line in output(sys.executable, example, server.url, "--once").splitlines()] == [
        ["unmatched", "close", "AAPL", "-5", "-950"],
        ["exposure", "AAPL", "30", "5637"],
        ["exposure", "MSFT", "-40", "-16400"],
    ]
    output(site / "bin/deltamatch-sink", "delta", server.url, "lake", "--once")
    assert {"daily", "unmatched", "matches"} <= set(os.listdir(tmp_path / "lake"))
    assert "read" in output(site / "bin/deltamatch-parquet", "--help")
    asking = "import deltamatch\ntry: deltamatch.match('day.csv')\nexcept deltamatch.NoEngine as error: print(error)"
    assert "pip install ." in output(sys.executable, "-c", asking)


def test_the_package_with_the_engine_declares_all_that_the_client_does():
    whole, client = (
        tomllib.loads((ROOT / path).read_text())["project"] for path in ("pyproject.toml", "python/pyproject.toml")
    )
    del whole["optional-dependencies"]["spark"]
    assert whole | {"description": ""} == client | {"description": ""}


def test_the_example_keeps_up_and_says_when_it_is_stale(server):
    command = [sys.executable, "-B", ROOT / "examples/exposure.py", server.url]
    env = environment({"PYTHONPATH": str(ROOT / "python")})
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as example:
        try:
            for rows, figures in [(trade("a"), ["10", "50"]), (trade("b", "sell", 4), ["6", "30"])]:
                server.post(batch(rows))
                assert any(line.split() == ["exposure", "K", *figures] for line in example.stdout)
            server.kill()
            assert any(line.startswith("STALE: no answer") for line in example.stdout)
        finally:
            example.kill()
