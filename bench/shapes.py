"""`replay` of other days, formats and settings beside the plain day: shapes.py PROGRAM SCRATCH."""

import sys
from functools import partial
from pathlib import Path

from days import as_fix, as_json, make_day, rewritten, with_eight_places, with_uuid
from measure import Job, run, side_by_side


def main() -> None:
    program, scratch = (Path(argument) for argument in sys.argv[1:])
    day = make_day(scratch / "day.csv")

    def another(name: str, flags: str) -> Path:
        return make_day(scratch / name, *flags.split())

    shapes: dict[str, tuple[Path, list[str]]] = {
        "the day itself": (day, []),
        "on 1 thread": (day, ["--threads", "1"]),
        "with 1% edits": (another("edited.csv", "--edits 0.01"), []),
        "with 1% late": (another("late.csv", "--late 0.01"), []),
        "a tenth of the symbols with multipliers, and 20 splits": (
            another("split.csv", "--multipliers 0.1 --splits 20"),
            [],
        ),
        "with 1,000 events": (another("events.csv", "--events 1000"), []),
        "as JSON Lines": (rewritten(day, "day.jsonl", as_json), []),
        "as a FIX log": (rewritten(day, "day.fix", as_fix), []),
        "20,000,000 rows": (another("long.csv", "--rows 20000000"), []),
        "one account and symbol": (another("one.csv", "--accounts 1 --symbols 1"), []),
        "8-place quantities and fees": (rewritten(day, "crypto.csv", with_eight_places), []),
        "UUIDs for ids": (rewritten(day, "uuid.csv", with_uuid), []),
        **{f"`{method}`": (day, ["--method", method]) for method in ("lifo", "hifo", "lofo", "average")},
    }

    def replay(file: Path, flags: list[str]) -> Job:
        return partial(run, [program, "replay", file, *flags], scratch / "unmatched.csv")

    print("| | seconds | peak MiB | time ÷ the day's | memory ÷ the day's | bytes a second ÷ the day's |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (file, flags) in shapes.items():
        # A turn of all the shapes outlasts a machine's slow spell, so the day is timed again beside each.
        plain, cost = side_by_side({"plain": replay(day, []), "shape": replay(file, flags)}).values()
        slower, larger = cost.seconds / plain.seconds, file.stat().st_size / day.stat().st_size
        ratios = f"{slower:.2f} | {cost.mebibytes / plain.mebibytes:.2f} | {larger / slower:.2f}"
        print(f"| {name} | {cost.seconds:.2f} | {cost.mebibytes:.0f} | {ratios} |")


if __name__ == "__main__":
    main()
