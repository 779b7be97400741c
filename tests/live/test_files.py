import gzip
import os
import random
import shutil
import time

import pytest
from server import eventually, replayed
from trades import HEADER, batch, busy_day, lots, trade


def append(path, text, encoding="utf-8"):
    with open(path, "ab") as file:
        file.write(text if isinstance(text, bytes) else text.encode(encoding))


def wait_for_version(server, version):
    eventually(lambda: server.get("status")["version"] >= version)
    assert server.get("status")["version"] == version


def duplicates(server):
    return b'outcome="duplicate"' in server.ask("/metrics").body


def test_a_growing_file_is_booked_once_whatever_its_pieces_and_kills(serve, tmp_path):
    server = serve("--follow", "fills.csv")
    eventually(lambda: "not there" in server.source("fills.csv")["detail"])
    # Twins with no id, and a cell with a line end, are right only if the file is read as one.
    odd = [trade("", price="10.25"), trade("q", note='"two\nlines"'), trade("bad", quantity="x")]
    text = batch(*odd, *busy_day(1, 300), trade("", price="10.25")).encode()
    chance = random.Random(1)
    at = 0
    while at < len(text):
        size = 17 if at < 300 else chance.randint(1, 900)
        append(tmp_path / "fills.csv", text[at : at + size])
        at += size
        time.sleep(0.03)
        if chance.random() < 0.15:
            server.kill()
            server.start()
    expected = replayed(text.decode(), "--print", "daily")
    wait_for_version(server, len(expected))
    assert server.rows("daily") == expected
    assert (server.column("line", "rejects"), duplicates(server)) == ([5], False)
    assert server.source("fills.csv")["state"] == "up"


def rename(path, old):
    path.rename(old)


def copy_and_empty(path, old):
    shutil.copy(path, old)
    path.write_bytes(b"")


def compress(path, old):
    old.with_name(old.name + ".gz").write_bytes(gzip.compress(path.read_bytes()))
    path.unlink()


@pytest.mark.parametrize("rotate", [rename, copy_and_empty, compress])
@pytest.mark.parametrize("while_down", [False, True])
def test_no_row_is_lost_to_rotation(serve, tmp_path, rotate, while_down):
    path = tmp_path / "fills.csv"
    append(path, batch(*lots(3)))
    server = serve("--follow", "fills.csv")
    wait_for_version(server, 3)
    if while_down:
        server.kill()
    append(path, "".join(lots(2, 3)).removesuffix("\n" if rotate is rename else ""))
    rotate(path, tmp_path / "fills.csv.2")
    time.sleep(0.02)
    append(path, batch(*lots(10, 5)))
    rotate(path, tmp_path / "fills.csv.1")
    time.sleep(0.02)
    append(path, batch(*lots(5, 15)))
    if while_down:
        server.start()
    wait_for_version(server, 20)
    assert [row["id"] for row in sorted(server.rows(), key=lambda row: row["seq"])] == [f"L{n}" for n in range(20)]
    assert server.rows("rejects") == []


def test_half_a_line_in_a_copy_is_a_reject_and_rows_above_a_header_are_booked(serve, tmp_path):
    path = tmp_path / "f.csv"
    half = trade("half", note="whole")
    append(path, batch(*lots(1)) + half[:-3])
    server = serve("--follow", "f.csv")
    wait_for_version(server, 1)
    copy_and_empty(path, tmp_path / "f.csv.1")
    append(path, half[-3:] + "".join(lots(2, 1)) + batch(*lots(1, 3)))
    wait_for_version(server, 4)
    assert server.column("id", "daily") == ["L0", "L1", "L2", "L3"]
    assert [(row["file"], row["line"]) for row in server.rows("rejects")] == [("f.csv.1", 3)]


def test_only_files_with_rotated_names_are_taken_for_rotations(serve, tmp_path):
    append(tmp_path / "f.csv", batch(*lots(1)))
    server = serve("--follow", "f.csv")
    wait_for_version(server, 1)
    server.stop()
    (tmp_path / "f.csv").rename(tmp_path / "f-20260302.csv")
    time.sleep(0.02)
    for number, name in enumerate(["f-20260303.csv", "f.csv-2026-03-04", "f.csv.old", "f.csv"], 1):
        append(tmp_path / name, batch(*lots(1, number)))
    for name in ["f.csv.rejected", "f.csv.1.sha256", "f-2.csv"]:
        append(tmp_path / name, batch(trade(name)))
    server.start()
    eventually(lambda: "L4" in server.column("id"))
    assert sorted(server.column("id")) == [f"L{n}" for n in range(5)]


def test_a_file_may_be_emptied_and_filled_again_while_it_is_being_read(serve, tmp_path):
    path = tmp_path / "f.csv"
    server = serve("--follow", "f.csv")
    wide = [trade(f"old{n}", note="o" * 2000) for n in range(4000)]
    append(path, batch(*wide))
    while server.get("status")["version"] == 0:
        pass
    with server.frozen():
        copy_and_empty(path, tmp_path / "f.csv.1")
        append(path, batch(*(trade(f"new{n}", note="n" * 2100) for n in range(4000))))
    wait_for_version(server, 8000)
    assert (server.rows("rejects"), duplicates(server)) == ([], False)


@pytest.mark.parametrize("start", ["", HEADER])
@pytest.mark.parametrize("rotate", [rename, copy_and_empty, compress])
def test_a_file_with_no_row_may_be_filled_and_rotated_between_two_looks(serve, tmp_path, start, rotate):
    path = tmp_path / "f.csv"
    append(path, start)
    server = serve("--follow", "f.csv")
    eventually(lambda: server.source("f.csv")["state"] == "up")
    with server.frozen():
        append(path, batch(*lots(2)).removeprefix(start))
        rotate(path, tmp_path / "f.csv.1")
        append(path, batch(*lots(3, 2)))
    wait_for_version(server, 5)
    assert (server.column("id", "daily"), duplicates(server)) == ([f"L{n}" for n in range(5)], False)


def test_a_copy_that_is_still_being_made_is_not_read(serve, tmp_path):
    server = serve("--follow", "f.csv")
    text = batch(trade("a"), trade("b", note="whole"))
    with server.frozen():
        append(tmp_path / "f.csv", text)
        append(tmp_path / "f.csv.1", text[:-3])
    wait_for_version(server, 2)
    assert (server.column("note")[1], server.rows("rejects"), duplicates(server)) == ("whole", [], False)


def test_a_writer_may_go_on_with_a_file_that_was_renamed(serve, tmp_path):
    append(tmp_path / "f.csv", batch(*lots(1)))
    server = serve("--follow", "f.csv")
    wait_for_version(server, 1)
    (tmp_path / "f.csv").rename(tmp_path / "f.csv.1")
    append(tmp_path / "f.csv", "")
    time.sleep(1.3)
    append(tmp_path / "f.csv.1", lots(1, 1)[0])
    append(tmp_path / "f.csv", batch(*lots(1, 2)))
    wait_for_version(server, 3)


@pytest.mark.parametrize("booked", [0, 1])
def test_what_was_rotated_unseen_is_read_though_the_last_file_read_is_gone(serve, tmp_path, booked):
    append(tmp_path / "f.csv.9", batch(trade("before it was followed")))
    append(tmp_path / "f.csv", batch(*lots(booked)))
    server = serve("--follow", "f.csv")
    eventually(lambda: server.source("f.csv")["state"] == "up")
    server.stop()
    (tmp_path / "f.csv").unlink()
    append(tmp_path / "f.csv.2", "no header\n")
    append(tmp_path / "f.csv.1", batch(trade("a")))
    append(tmp_path / "f.csv", batch(trade("b")))
    wait_for_version(server.start(), booked + 2)
    assert (server.column("id", account="A"), server.column("file", "rejects")) == (["a", "b"], ["f.csv.2"])


def test_an_open_quote_or_a_new_convention_holds_up_no_row(serve, tmp_path):
    append(tmp_path / "f.csv", "id;time;symbol;side;quantity;price;note\na;2026-05-11;K;buy;1;187;\n")
    server = serve("--follow", "f.csv")
    wait_for_version(server, 1)
    append(tmp_path / "f.csv", 'b;2026-05-11;K;buy;1;187,5;\nc;2026-05-11;K;buy;1;1;"oops\nd;2026-05-11;K;buy;1;2;\n')
    wait_for_version(server, 3)
    server.kill()
    append(tmp_path / "f.csv", "e;2026-05-11;K;buy;1;3;\n")
    wait_for_version(server.start(), 4)
    assert (server.column("price"), server.column("line", "rejects")) == (["187", "187.5", "2", "3"], [4])


def test_a_followed_file_has_settings_of_its_own(serve, tmp_path):
    config = '[[follow]]\nname = "eu"\npath = "eu.txt"\ninput = { account = "EU", date_order = "dmy" }\n'
    append(tmp_path / "eu.txt", "time;symbol;side;quantity;price\r\n", "utf-16")
    server = serve(config=config)
    append(tmp_path / "eu.txt", "03/04/2026;É;buy;1;2,5\r\n", "utf-16-le")
    (row,) = eventually(server.rows)
    assert (row["account"], row["symbol"], row["trade_date"], row["price"]) == ("EU", "É", "2026-04-03", "2.5")


def test_a_file_that_cannot_be_read_is_a_source_that_is_down(serve, tmp_path):
    append(tmp_path / "fills.csv", "when,what\n1,2\n")
    server = serve("--follow", "fills.csv")
    eventually(lambda: "no column for" in server.source("fills.csv")["detail"])
    (tmp_path / "fills.csv").write_text(batch(trade("a")))
    wait_for_version(server, 1)
    eventually(lambda: server.source("fills.csv")["state"] == "up")


def test_dropped_files_are_booked_once_and_left_in_place(serve, tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "z.csv").write_text(batch(*lots(2), trade("bad", price="?")))
    os.utime(folder / "z.csv", (1, 1))
    (folder / "a.csv.gz").write_bytes(gzip.compress(batch(*lots(2, 2)).encode()))
    (folder / os.fsdecode(b"not\xe9s.txt")).write_text("not trades\n")
    (folder / "b.csv.part").write_text(batch(*lots(1, 4)))
    (folder / "slow.csv").write_text(HEADER + trade("slow", price="10.25", note="whole")[:-3])
    server = serve("--follow", "in")
    eventually(lambda: len(server.rows("rejects")) == 2 and len(server.rows()) == 4)
    assert server.column("id", version=2) == ["L0", "L1"]
    server.kill()
    server.start()
    (folder / "b.csv.part").rename(folder / "b.csv")
    append(folder / "slow.csv", "le\n")
    wait_for_version(server, 6)
    assert server.column("note", account="A") == ["whole"]
    assert (sorted(server.column("file", "rejects")), duplicates(server)) == (["in/not?s.txt", "in/z.csv"], False)
    (folder / "z.csv").write_text(batch(*lots(2), trade("bad", price="7")))
    wait_for_version(server, 7)
    assert len(os.listdir(folder)) == 5


def test_dropped_files_keep_their_order_and_one_that_is_touched_or_renamed_undoes_nothing(serve, tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    for number, text in enumerate(
        [batch(trade("a")), "action,ref,price\namend,a,101", "action,ref,price\namend,a,102\n"]
    ):
        (folder / f"{number}.csv").write_text(text)
        os.utime(folder / f"{number}.csv", (number + 1, number + 1))
    server = serve("--follow", "in")
    wait_for_version(server, 3)
    assert server.column("price") == ["102"]
    server.post("action,ref,price\namend,a,103\n")
    for number, change in enumerate([lambda path: path.touch(), lambda path: path.rename(folder / "2.done")]):
        server.stop()
        change(folder / "2.csv")
        (folder / f"later{number}.csv").write_text(batch(*lots(1, number)))
        server.start()
        wait_for_version(server, 5 + number)
        assert server.column("price", account="A") == ["103"]
