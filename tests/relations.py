"""Random flows, each built twice: as etlc's source, and stage by stage as tables in SQLite.

A table's rowids are the order that the language promises for its rows.
"""

import itertools
import sqlite3
import statistics
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from support import to_csv


class Kind(NamedTuple):
    type: str
    read: Callable  # from etlc's spelling to SQLite's value
    adds: bool = False  # a sum of it is exact, and cannot overflow
    spell: Callable = lambda value: value
    unit: int = 1  # SQLite holds a decimal as a count of hundredths


INT = Kind("int", int, adds=True)
TEXT = Kind("text", str)
FLOAT = Kind("float", float, adds=True)
BOOL = Kind("bool", ["false", "true"].index, spell=bool)
MONEY = Kind("decimal(12, 2)", lambda text: Decimal(text) * 100, True, lambda n: Decimal(n).scaleb(-2), 100)
INEXACT = Kind("inexact", float)

INTS = [0, -1, 255, 256, 2**31, 2**53 + 1, 2**63 - 1, 2**63 - 2, -(2**63), 1 - 2**63]
FLOATS = [0.0, -0.0, 0.1, -0.1, 5e-324, -5e-324, 1.7976931348623157e308, -1e308, 2.0**53]
WORDS = [
    "",
    "a",
    "b",
    "A",
    "ab",
    "a;b",
    ";",
    "a;;é;",
    "é",
    "日本;語",
    "😀",
    "\uffee",
    'a,"b"\nc',
    "a ",
    "\x01",
]
LONG_WORDS = [stem + end for stem in ("seven..", "x" * 15, "é" * 150) for end in ("", "a", "b;c")]

# Each is a kind, and how to draw a value for a table of that many rows. The first is nearly a key.
SOURCE_COLUMNS = {
    "k": (INT, lambda chance, size: chance.randrange(size + 1)),
    "n": (INT, lambda chance, _: chance.randrange(-2, 4)),
    "big": (INT._replace(adds=False), lambda chance, _: chance.choice(INTS)),
    "word": (TEXT, lambda chance, _: chance.choice(WORDS + LONG_WORDS if chance.random() < 0.3 else WORDS)),
    "code": (TEXT, lambda chance, size: f"é{chance.randrange(size + 1)}"),
    "price": (MONEY, lambda chance, _: chance.choice([0, 150, -150, chance.randrange(-(10**9), 10**9)])),
    "share": (FLOAT, lambda chance, _: chance.randrange(-9, 9) / 4),
    "far": (FLOAT._replace(adds=False), lambda chance, _: chance.choice(FLOATS)),
    "day": (Kind("date", str), lambda chance, _: chance.choice(["0001-01-01", "1969-12-31", "9999-12-31"])),
    "flag": (BOOL, lambda chance, _: chance.randrange(2)),
}
FEW_ROWS = 6

# The aggregates that SQLite lacks, as functions of a group's values in order, without the NULLs.
FOLDS = {
    "first_of": lambda values: values[0],
    "last_of": lambda values: values[-1],
    "joined": "|".join,
    "median_of": statistics.median,
    "stddev_of": lambda values: statistics.stdev(values) if len(values) > 1 else None,
}


def aggregate_of(fold):
    class Aggregate(list):
        def step(self, place, value):
            if value is not None:
                self.append((place, value))

        def finalize(self):
            return fold([value for _, value in sorted(self)]) if self else None

    return Aggregate


def listed(items):
    return ", ".join(items)


class Output(NamedTuple):
    path: str
    columns: dict[str, Kind]
    rows: list[tuple]
    is_ordered: bool


class World:
    """The input files: `main` and `other` have `size` rows, and `few` has a few or none."""

    def __init__(self, chance, folder, size):
        self.chance = chance
        self.size = size
        self.numbers = itertools.count()
        self.database = sqlite3.connect(":memory:")
        for name, fold in FOLDS.items():
            self.database.create_aggregate(name, 2, aggregate_of(fold))
        for table, count in (("main", size), ("other", size), ("few", chance.randrange(FEW_ROWS + 1))):
            self.add_source(folder, table, count)

    def add_source(self, folder, table, count):
        kinds, draws = zip(*SOURCE_COLUMNS.values(), strict=True)
        rows = [
            [None if self.chance.random() < 0.15 else draw(self.chance, count) for draw in draws]
            for _ in range(count)
        ]
        self.database.execute(f"create table {table} ({listed(SOURCE_COLUMNS)})")
        self.database.executemany(f"insert into {table} values ({listed('?' * len(kinds))})", rows)
        spelled = (
            [None if value is None else kind.spell(value) for kind, value in zip(kinds, row, strict=True)]
            for row in rows
        )
        (folder / f"{table}.csv").write_bytes(to_csv([SOURCE_COLUMNS, *spelled]).encode())

    def name(self, prefix):
        return f"{prefix}{next(self.numbers)}"


class Program:
    def __init__(self, world):
        self.world = world
        self.statements = []
        self.outputs = []

    def source(self):
        columns = listed(f"{name} {kind.type}" for name, (kind, _) in SOURCE_COLUMNS.items())
        body = "".join(f"  {statement};\n" for statement in self.statements)
        return f"schema every ({columns});\npipeline all {{\n{body}}}\nrun all;\n"


class Flow:
    """It starts with some columns of a source, given as pairs of a new name and the source's."""

    def __init__(self, program, table, picks=None):
        self.program = program
        self.world = program.world
        self.chance = self.world.chance
        self.table = table
        self.text = f"from csv('{table}.csv', skip_empty: false) every"
        self.is_ordered = True
        picks = picks or self.fresh_picks(list(SOURCE_COLUMNS))
        self.columns = {new: SOURCE_COLUMNS[old][0] for new, old in picks}
        selected = listed(f"{old} as {new}" for new, old in picks)
        self.add(f"select {selected}", f"select {selected} from {table} order by rowid")

    def fresh_picks(self, names):
        return [(self.world.name(name), name) for name in names]

    def add(self, stage, query):
        """The query has the new columns in their order, and may call the last table THIS."""
        table = self.world.name("table")
        self.world.database.execute(f"create table {table} ({listed(self.columns)})")
        self.world.database.execute(f"insert into {table} {query.replace('THIS', self.table)}")
        self.table = table
        self.text += f"\n    |> {stage}" if stage else ""

    def count(self):
        return self.world.database.execute(f"select count(*) from {self.table}").fetchone()[0]

    def sink(self, query="select * from THIS order by rowid"):
        """A file that should get the query's rows."""
        path = self.world.name("out") + ".csv"
        rows = self.world.database.execute(query.replace("THIS", self.table)).fetchall()
        self.program.outputs.append(Output(path, dict(self.columns), rows, self.is_ordered))
        return f"csv('{path}')"

    def finish(self):
        self.program.statements.append(f"{self.text}\n    |> into {self.sink()}")

    def as_stream(self):
        name = self.world.name("stream")
        self.program.statements.append(f"stream {name} = {self.text}")
        return name

    def of_type(self, kind):
        return [name for name, own in self.columns.items() if own.type == kind.type]

    def some(self, fewest, most):
        names = list(self.columns)
        return self.chance.sample(names, min(len(names), self.chance.randint(fewest, most)))

    def condition(self, other=None):
        """It reads the same in both languages, and may compare a column with one of another flow."""
        other = other or self
        name = self.chance.choice(list(self.columns))
        alike = [each for each in other.of_type(self.columns[name]) if each != name]
        if not alike or self.chance.random() < 0.2:
            return (
                f"{self.chance.choice(list(other.columns))} is {self.chance.choice(['', 'not ', 'not '])}null"
            )
        comparator = self.chance.choice(["=", "<>", "<", ">=", "is distinct from"])
        test = f"{name} {comparator} {self.chance.choice(alike)}"
        return f"({test} or {self.condition(other)})" if self.chance.random() < 0.3 else test

    def ordering(self, names):
        """As etlc has it, and as SQLite does."""
        keys = [
            (
                name + self.chance.choice(["", " asc", " desc"]),
                self.chance.choice(["", " nulls first", " nulls last"]),
            )
            for name in names
        ]
        return listed(key + nulls for key, nulls in keys), listed(
            key + (nulls or " nulls last") for key, nulls in keys
        )
