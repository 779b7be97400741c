"""How long the page takes over a million lots, in Chromium: page.py PROGRAM SCRATCH."""

import shutil
import statistics
import sys
import time
from pathlib import Path

from chromium import open_browser
from measure import run
from servers import deltamatch

ROWS = 1_000_000
ROUNDS = 3
CELL = "document.querySelector('.grid tbody tr:%s td:nth-child(3)')?.textContent"
CAPTION = "document.querySelector('.caption')?.textContent"
# What is done, and what the page shows once it is.
STEPS = {
    "the first rows, from opening the page": ("", f"{CELL % 'first-child'} === 'L0'"),
    "their count, after that": ("", f"{CAPTION}.startsWith('1,000,000 rows')"),
    "scrolling to the end": (
        "document.querySelector('.grid').scrollTop = 1e9",
        f"/^L\\d+$/.test({CELL % 'last-child'})",
    ),
    "sorting by price": ("location.hash += '&sort=price&descending=true'", f"{CELL % 'first-child'} === 'L{ROWS - 1}'"),
    "filtering by a word": ("location.hash += '&find=l99999'", f"{CAPTION}.startsWith('11 of')"),
}
WAIT = "const done = arguments[0]; {}; requestAnimationFrame(function look() {{ ({}) ? done() : setTimeout(look, 5) }})"


def main() -> None:
    program, scratch = (Path(argument) for argument in sys.argv[1:])
    lines = (f"L{n},{1_772_460_000 + n // 100},A{n % 97},S{n % 1009},buy,10,{n + 1}e-2\n" for n in range(ROWS))
    (scratch / "lots.csv").write_text("id,time,account,symbol,side,quantity,price\n" + "".join(lines))
    shutil.rmtree(scratch / "lots", ignore_errors=True)
    run([program, "replay", scratch / "lots.csv", "--store", scratch / "lots"])
    seconds: dict[str, list[float]] = {step: [] for step in STEPS}
    with open_browser() as browser:
        for _ in range(ROUNDS):
            with deltamatch(program, store=scratch / "lots") as server:
                time.sleep(5)
                began = time.perf_counter()
                browser.get(f"{server.url}/#/books?tab=unmatched")
                for step, (action, sign) in STEPS.items():
                    browser.execute_async_script(WAIT.format(action, sign))
                    seconds[step].append(time.perf_counter() - began)
                    began = time.perf_counter()
                browser.get("about:blank")
    print("| a million lots | seconds |\n|---|--:|")
    for step, times in seconds.items():
        print(f"| {step} | {statistics.median(times):.2f} |")


if __name__ == "__main__":
    main()
