"""One flipped byte in each kind of file: an error that names the file, or the right answer."""

import itertools
from functools import partial

from sample import Sample
from trial import fresh_copy, must, stop

DISPENSABLE = ("checkpoint", "head", "changes")
HEADER_SIZE = 16


def commands(sample):
    """The last one writes."""
    shown = [["show", table] for table in ("unmatched", "positions", "matches", "daily")]
    return [*shown, ["show", "unmatched", "--version", sample.oldest_version + 1], ["replay", sample.more]]


def queries(sample):
    return [("/v1/unmatched", {}), ("/v1/matches", {}), ("/v1/changes", {"after": sample.oldest_version})]


def net(reply):
    """Changes that were worked out again come in larger batches, so only what they add up to can be compared."""
    if "changes" not in reply:
        return reply
    rows = {change["row"]["seq"]: change for change in reply["changes"]}
    return reply["version"], {seq: change["row"] for seq, change in rows.items() if change["op"] != "delete"}


def served(server, sample):
    """The answer or the error for each query."""
    try:
        server.start()
    except AssertionError:
        assert server.process.poll() == 2, server.log()
        return [server.log() for _ in queries(sample)]
    replies = [server.ask(path, **query) for path, query in queries(sample)]
    stop(server)
    return [net(reply.json) if reply.status == 200 else reply.json["error"] for reply in replies]


def places(trial, files):
    """In the header, in the first frame's length, in the last checksum, and then anywhere, of each file in turn."""
    for number, file in zip(range(trial.size(4, 16)), itertools.cycle(files)):
        size = file.stat().st_size
        ends = [range(HEADER_SIZE), range(HEADER_SIZE, HEADER_SIZE + 8), range(size - 8, size)]
        offset = trial.chance.choice(ends[number] if number < len(ends) else range(size))
        yield file.name, offset, trial.chance.randrange(1, 256)


def flip(kind, trial):
    sample, server = Sample(trial, trial.size(100, 1500)), trial.server()
    store, needed = server.store, kind not in DISPENSABLE
    fresh_copy(sample.store, store)
    printed = [must(*command, "--store", store).stdout for command in commands(sample)]
    fresh_copy(sample.store, store)
    answers = served(server, sample)
    assert not any(isinstance(answer, str) for answer in answers), answers

    flips, right, refused = list(places(trial, sorted(sample.store.glob(f"{kind}*")))), 0, 0
    assert flips, f"the store has no {kind}"
    for name, offset, bits in flips:
        where = f"with byte {offset} of {name} flipped by {bits}"
        damaged = fresh_copy(sample.store, trial.folder / "damaged")
        content = bytearray((damaged / name).read_bytes())
        content[offset] ^= bits
        (damaged / name).write_bytes(content)

        fresh_copy(damaged, store)
        results = []
        for command in commands(sample):
            done = must(*command, "--store", store, status=(0, 1, 2))
            results.append((None, done.stderr) if done.returncode == 2 else (done.stdout, ""))
        fresh_copy(damaged, store)
        server.log_path.write_text("")
        results += [(None, one) if isinstance(one, str) else (one, "") for one in served(server, sample)]
        for number, ((answer, error), expected) in enumerate(zip(results, printed + answers, strict=True)):
            if answer is None:
                assert needed and name in error, f"question {number} was refused {where}: {error}"
                refused += 1
            else:
                assert answer == expected, f"a wrong answer to question {number} {where}"
                right += 1

        done = must("verify", "--store", damaged, status=(0, 1, 2))
        assert done.returncode == (2 if needed else 1), f"verify exited {done.returncode} {where}: {done.stderr}"
        assert name in done.stderr, f"verify named no file {where}: {done.stderr}"
    return f"{len(flips)} flips, all found by `verify`; {right} right answers and {refused} refusals"


CHECKS = {f"`{kind}`": partial(flip, kind) for kind in ("manifest", "journal", "day", "base", *DISPENSABLE)}
