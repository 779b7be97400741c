"""The PostgreSQL sink."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from psycopg.sql import SQL, Identifier

from deltamatch.errors import Error, Unavailable
from deltamatch.hash_tree import Differences
from deltamatch.sinks.feed import Feed
from deltamatch.sinks.sql_check import check_by_tree, check_daily
from deltamatch.sinks.sql_table import Database, SqlTable

TABLES = ("daily", "unmatched", "breaks")
# The classes of error that pass: connection, rolled back, out of resources, shut down.
PASSING = ("08", "40", "53", "57")
# A refusal to connect comes with no class.
LASTING = re.compile("authentication|password|does not exist|pg_hba")


class SqlSink:
    """The three tables are always at one version, which is in `deltamatch_cursor`."""

    def __init__(self, dsn: str, schema: str) -> None:
        try:
            self._settings = {"connect_timeout": 10, "keepalives_idle": 30, **psycopg.conninfo.conninfo_to_dict(dsn)}
        except psycopg.ProgrammingError:
            # Its message quotes the text, which may have a password in it.
            raise Error("the DSN is neither postgresql://… nor a list of key=value") from None
        self._schema, self._cursor = schema, Identifier(schema, "deltamatch_cursor")
        self._database: Database | None = None

    def catch_up(self, feed: Feed) -> None:
        while True:
            with self._transaction(feed, may_create=True) as (database, after):
                if after == feed.version:
                    return
                daily, *others = (SqlTable(database, self._schema, name) for name in TABLES)
                with feed.received(after, feed.version) as received:
                    daily.append(received)
                for table in others:
                    with feed.changed(table.name, after, received.version) as changed:
                        table.merge(changed)
                move = SQL("update {} set version = {}, updated = now()").format(self._cursor, received.version)
                database.execute(move)

    def check(self, feed: Feed, mend: bool) -> tuple[int, dict[str, Differences]]:
        """The version that the tables are at, and how each differs from the server's. A running sink waits."""
        with self._transaction(feed, may_create=False) as (database, version):
            if version is None or version < feed.oldest_version:
                raise Error("the server does not keep the version that the tables are at: run the sink first")
            found = {}
            for name in TABLES:
                check = check_daily if name == "daily" else check_by_tree
                found[name] = check(feed, SqlTable(database, self._schema, name), version, mend)
            if not mend:
                raise psycopg.Rollback
        return version, found

    @contextmanager
    def _transaction(self, feed: Feed, may_create: bool) -> Iterator[tuple[Database, int | None]]:
        """Holds a lock, so that a second sink takes turns with this one and writes nothing twice."""
        try:
            database = self._connected()
            with database.transaction():
                database.execute("select pg_advisory_xact_lock(hashtext(%s))", [self._cursor.as_string(database)])
                if not self._exists(database, self._cursor):
                    if not may_create:
                        raise Error(f"the sink has no tables in the schema {self._schema}")
                    self._create(database, feed.store)
                store, version = database.execute(
                    SQL("select store, version from {}").format(self._cursor)
                ).fetchone() or (None, None)
                if store != feed.store:
                    raise Error(f"the tables in {self._schema} are of store {store}, and the server has {feed.store}")
                feed.require_reached(version or 0)
                yield database, version
        except psycopg.Error as error:
            message = "PostgreSQL: " + " ".join(str(error).split())
            is_passing = isinstance(error, psycopg.OperationalError) and (error.sqlstate or "08").startswith(PASSING)
            raise (Unavailable if is_passing and not LASTING.search(message) else Error)(message) from error

    def _connected(self) -> Database:
        if self._database is None or self._database.closed:
            dsn = psycopg.conninfo.make_conninfo("", **self._settings)
            self._database = psycopg.connect(dsn, autocommit=True, client_encoding="UTF8", prepare_threshold=None)
            self._database.execute(
                "set timezone = 'UTC'; set datestyle = 'ISO'; set default_transaction_isolation = 'read committed'"
            )
        return self._database

    def _exists(self, database: Database, table: Identifier) -> bool:
        return database.execute("select to_regclass(%s)", [table.as_string(database)]).fetchone() != (None,)

    def _create(self, database: Database, store: str) -> None:
        for name in TABLES:
            if self._exists(database, Identifier(self._schema, name)):
                raise Error(f"{self._schema}.{name} exists, and is not this sink's: give another --schema")
        if not database.execute("select from pg_namespace where nspname = %s", [self._schema]).rowcount:
            database.execute(SQL("create schema {}").format(Identifier(self._schema)))
        for name in TABLES:
            SqlTable(database, self._schema, name).create()
        definition = "create table {} as select {}::text as store, null::bigint as version, now() as updated"
        database.execute(SQL(definition).format(self._cursor, store))
