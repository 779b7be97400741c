"""Runs the checks of each part, and counts them."""

import argparse
import os
import random
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import actions
import flips
import full_disk
import kills
import month
import scale
import upgrade
from trial import Skipped, Trial

PARTS = {part.__name__: part.CHECKS for part in (kills, upgrade, full_disk, flips, actions, month, scale)}
MOST_SECONDS_A_CHECK = 900


def give_up(*_):
    raise AssertionError(f"it took over {MOST_SECONDS_A_CHECK} seconds")


def attempt(part, name, options):
    """The outcome, and the figures or the reason. A check's own seed makes it the same alone as among the others."""
    folder = Path(tempfile.mkdtemp(prefix=f"torture-{part}-"))
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(MOST_SECONDS_A_CHECK)
    try:
        with Trial(folder, random.Random(f"{options.seed} {part} {name}"), options.long) as trial:
            result = "passed", PARTS[part][name](trial)
    except Skipped as reason:
        result = "SKIPPED", f"NOT TESTED: {reason}"
    except Exception:
        again = f"scripts/torture {'--long ' * options.long}--seed {options.seed} {part}"
        return "FAILED", f"\n{traceback.format_exc()}Its files are in {folder}. To repeat it: {again}"
    finally:
        signal.alarm(0)
    shutil.rmtree(folder)
    return result


def timed(check, options):
    began = time.monotonic()
    return *attempt(*check, options), time.monotonic() - began


def main():
    parser = argparse.ArgumentParser(prog="scripts/torture")
    parser.add_argument("--long", action="store_true", help="some minutes, with checks on times, and a table")
    parser.add_argument("--seed", type=int, default=1, metavar="N")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default all")
    options = parser.parse_intermixed_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}")

    outcomes, table = Counter(), ["", "| part | check | result |", "|---|---|---|"]
    # The long run takes times, so there each check has the machine to itself.
    with ProcessPoolExecutor(1 if options.long else min(4, len(os.sched_getaffinity(0)))) as pool:
        checks = [(part, name) for part in options.parts or PARTS for name in PARTS[part]]
        for (part, name), result in zip(checks, pool.map(partial(timed, options=options), checks), strict=True):
            outcome, text, seconds = result
            print(f"{outcome} {part}, {name} ({seconds:.1f} s): {text}", flush=True)
            outcomes[outcome] += 1
            table.append(f"| `{part}` | {name} | {text if outcome == 'passed' else outcome} |")
    if options.long:
        print(*table, "", sep="\n")
    if outcomes["SKIPPED"]:
        print(f"torture: {outcomes['SKIPPED']} SKIPPED, so NOT TESTED on this system")
    print(f"torture: {outcomes['passed']} passed, {outcomes['FAILED']} failed")
    return 1 if outcomes["FAILED"] else 0


if __name__ == "__main__":
    sys.exit(main())
