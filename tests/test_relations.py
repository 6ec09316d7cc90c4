"""Random pipelines over random tables, held against SQLite at several --threads and --memory.

For a long run, set SEEDS to 20 or more; later seeds also have larger tables.
"""

import math
import os
import random
import subprocess

from relations import BOOL, FEW_ROWS, INEXACT, INT, SOURCE_COLUMNS, TEXT, Flow, Program, World, listed
from support import etlc, from_csv

SEEDS = int(os.environ.get("SEEDS", "1"))
MANY_ROWS = 12000
SETTINGS = (["--threads", "4"], ["--threads", "3", "--memory", "2M"], ["--threads", "1", "--memory", "64K"])


def where(flow):
    test = flow.condition()
    flow.add(f"where {test}", f"select * from THIS where {test} order by rowid")


def select(flow):
    flow.columns = {name: flow.columns[name] for name in flow.some(1, 6)}
    flow.add(f"select {listed(flow.columns)}", f"select {listed(flow.columns)} from THIS order by rowid")


def limit(flow, count=None):
    count = flow.chance.randint(0, flow.count() + 1) if count is None else count
    clause = f"limit {count} offset {flow.chance.randrange(3)}"
    flow.add(clause, f"select * from THIS order by rowid {clause}")


def order_by(flow, names=None):
    ours, theirs = flow.ordering(names or flow.some(1, 3))
    flow.add(f"order by {ours}", f"select * from THIS order by {theirs}, rowid")


def wait(flow):
    if flow.chance.random() < 0.7:
        flow.add("wait", "select * from THIS order by rowid")
    else:
        flow.add("wait last", "select * from THIS order by rowid desc limit 1")


def distinct(flow):
    keys = flow.some(0, 2)
    names = listed(flow.columns)
    is_adjacent = flow.chance.random() < 0.4
    stage = "distinct" + " adjacent" * is_adjacent + f" on ({listed(keys)})" * bool(keys)
    group = listed(keys or flow.columns)
    # A run of equal rows is as far along in the table as it is among its likes, but for a constant.
    run = f"rowid - row_number() over (partition by {group} order by rowid)" if is_adjacent else "0"
    ranked = f"""select *, row_number() over (likes order by place) as turn, count(*) over likes as copies
        from (select *, rowid as place, {run} as run from THIS) window likes as (partition by {group}, run)"""
    duplicates = ""
    if flow.chance.random() < 0.3:
        duplicates = " duplicates into " + flow.sink(
            f"select {names} from ({ranked}) where turn > 1 order by place"
        )
    if flow.chance.random() < 0.4:
        count = flow.world.name("count")
        flow.columns[count] = INT
        stage += f" count as {count}"
        names += ", copies"
    flow.add(stage + duplicates, f"select {names} from ({ranked}) where turn = 1 order by place")


def union(flow):
    picks = []
    for name, kind in flow.columns.items():
        alike = [
            old for old, (own, _) in SOURCE_COLUMNS.items() if own.type == kind.type and own.adds >= kind.adds
        ]
        picks.append((name, flow.chance.choice(alike)))
    flow.chance.shuffle(picks)
    other = Flow(flow.program, flow.chance.choice(["other", "few"]), picks)
    flow.chance.choice([where, order_by, wait, limit])(other)
    names = listed(flow.columns)
    flow.add(
        f"union {other.as_stream()}",
        f"""select {names} from (select {names}, 0 as side, rowid as place from THIS
            union all select {names}, 1, rowid from {other.table}) order by side, place""",
    )


def choose_keys(flow, table):
    """Pairs of a left column and a source's. Many rows are joined only by what is nearly a key."""
    pairs = [(name, old) for old, (kind, _) in SOURCE_COLUMNS.items() for name in flow.of_type(kind)]
    keys = dict(flow.chance.sample(pairs, min(len(pairs), flow.chance.choice([0, 1, 1, 1, 2]))))
    if table == "other" and flow.world.size > FEW_ROWS**3:
        keys[flow.chance.choice(flow.of_type(INT))] = "k"
    return list(keys.items())


def join(flow):
    kind = flow.chance.choice(["", "left", "right", "full", "cross", "semi", "anti"])
    table = flow.chance.choice(["other", "other", "few"]) if kind != "cross" and flow.of_type(INT) else "few"
    keys = choose_keys(flow, table) if kind != "cross" else []
    is_using = bool(keys) and flow.chance.random() < 0.5
    matched = keys if is_using else flow.fresh_picks(old for _, old in keys)
    right = Flow(flow.program, table, matched + flow.fresh_picks(flow.chance.sample(list(SOURCE_COLUMNS), 3)))
    if flow.chance.random() < 0.4:
        flow.chance.choice([where, order_by, window, distinct, wait])(right)
    tests = [f"{left} = {own}" for (left, _), (own, _) in zip(keys, matched, strict=True)]
    if not keys or flow.chance.random() < 0.4:
        tests.append(flow.condition(right))
    clause = f"using ({listed(name for name, _ in keys)})" if is_using else f"on {' and '.join(tests)}"
    clause = "" if kind == "cross" else clause
    stage = f"{kind} join {right.as_stream()} {clause}".strip()
    if kind in ("semi", "anti"):
        matches = f"select l.rowid from THIS l join {right.table} {clause}"
        flow.add(
            stage, f"select * from THIS where rowid {'not' * (kind == 'anti')} in ({matches}) order by rowid"
        )
        return
    for name, own in right.columns.items():
        flow.columns[name] = own._replace(adds=own.adds and flow.columns.get(name, own).adds)
    flow.add(
        stage,
        f"""select {listed(flow.columns)} from THIS l {kind} join {right.table} r {clause}
            order by l.rowid nulls last, r.rowid""",
    )


def aggregate_call(flow, may_be_inexact, only=""):
    """As etlc has it, as SQLite does, and its kind. `only` filters SQLite's rows."""
    name = flow.chance.choice(list(flow.columns))
    kind = flow.columns[name]
    calls = [
        ("count(*)", f"count(*){only}", INT),
        (f"count({name})", f"count({name}){only}", INT),
        (f"count(distinct {name})", f"count(distinct {name}){only}", INT),
        *((f"{end}({name})", f"{end}({name}){only}", kind) for end in ("min", "max")),
        *((f"{end}({name})", f"{end}_of(rowid, {name}){only}", kind) for end in ("first", "last")),
    ]
    if kind == TEXT:
        calls += 2 * [(f"string_agg({name}, '|')", f"joined(rowid, {name}){only}", TEXT)]
    if kind.adds:
        calls += 3 * [(f"sum({name})", f"sum({name}){only}", kind._replace(adds=False))]
    if kind.adds and may_be_inexact:
        for function, theirs in (
            ("avg", "avg("),
            ("median", "median_of(rowid, "),
            ("stddev", "stddev_of(rowid, "),
        ):
            calls += 2 * [(f"{function}({name})", f"{theirs}{name}){only} / {kind.unit}.0", INEXACT)]
    return flow.chance.choice(calls)


def add_groups(flow, stage, keys, results, is_last):
    """Each result is a name, its SQL and its kind. Groups have no order until they are given one."""
    flow.columns = {key: flow.columns[key] for key in keys} | {name: kind for name, _, kind in results}
    group_by = f" group by {listed(keys)}" if keys else ""
    flow.add(stage + group_by, f"select {listed(keys + [sql for _, sql, _ in results])} from THIS{group_by}")
    flow.is_ordered = not is_last
    if keys and not is_last:
        order_by(flow, keys)


def aggregate(flow, is_last=False):
    calls = {flow.world.name("a"): aggregate_call(flow, is_last) for _ in range(flow.chance.randint(1, 6))}
    stage = "aggregate " + listed(f"{ours} as {name}" for name, (ours, _, _) in calls.items())
    add_groups(flow, stage, flow.some(0, 2), [(name, *call[1:]) for name, call in calls.items()], is_last)


def summarise(flow):
    aggregate(flow, is_last=True)


def pivot(flow):
    if not flow.of_type(TEXT):
        return
    label = flow.chance.choice(flow.of_type(TEXT))
    ours, theirs, kind = aggregate_call(flow, False, f" filter (where {label} = CHOICE)")
    results = [(word, theirs.replace("CHOICE", f"'{word}'"), kind) for word in ("a", "é", "ab")]
    stage = f"pivot {ours} for {label} in ('a', 'é', 'ab')"
    add_groups(flow, stage, [key for key in flow.some(0, 2) if key != label], results, is_last=False)
    names = {word: flow.world.name("p") for word, _, _ in results}
    flow.columns = {names.get(name, name): own for name, own in flow.columns.items()}
    flow.add(
        "rename " + listed(f"{old} as {new}" for old, new in names.items()),
        "select * from THIS order by rowid",
    )


def window(flow):
    name = flow.chance.choice(list(flow.columns))
    kind = flow.columns[name]
    shift = flow.chance.choice(["", ", 0", ", 2", f", 3, {name}"])
    # Those that tell peers apart take them in the order of the rows.
    by_row = {"row_number()": INT, f"lag({name}{shift})": kind, f"lead({name}{shift})": kind}
    calls = by_row | dict.fromkeys(["rank()", "dense_rank()", "count(*)", f"count({name})"], INT)
    calls |= {f"min({name})": kind, f"max({name})": kind}
    calls |= {f"sum({name})": kind._replace(adds=False)} if kind.adds else {}
    call = f"sum({name})" if kind.adds and flow.chance.random() < 0.3 else flow.chance.choice(list(calls))
    partition = listed(flow.some(0, 2))
    ours, theirs = flow.ordering(flow.some(0, 2))
    theirs = listed(filter(None, [theirs, "rowid" * (call in by_row)]))

    def over(order):
        clauses = [f"partition by {partition}"] * bool(partition) + [f"order by {order}"] * bool(order)
        return f"{call} over ({' '.join(clauses)})"

    result = flow.world.name("w")
    flow.columns[result] = calls[call]
    flow.add(f"set {result} = {over(ours)}", f"select *, {over(theirs)} from THIS order by rowid")


def split(flow):
    if not flow.of_type(TEXT):
        return
    name = flow.chance.choice(flow.of_type(TEXT))
    part = flow.world.name("part")
    flow.columns[part] = TEXT
    flow.add(
        f"split {name} by ';' as {part}",
        f"""with recursive rests (place, turn, rest) as (select rowid, 0, {name} || ';' from THIS union all
            select place, turn + 1, substr(rest, instr(rest, ';') + 1) from rests
            where instr(rest, ';') < length(rest))
            select t.*, substr(rest, 1, instr(rest, ';') - 1) from rests join THIS t on t.rowid = place
            order by place, turn""",
    )


def unpivot(flow):
    kind = flow.chance.choice(list(flow.columns.values()))
    names = flow.of_type(kind)[:3]
    kind = kind._replace(adds=all([flow.columns.pop(name).adds for name in names]))
    rest = list(flow.columns)
    label, value = flow.world.name("label"), flow.world.name("value")
    flow.columns |= {label: TEXT, value: kind}
    copies = " union all ".join(
        f"select *, '{name}' as {label}, {name} as {value}, rowid as place, {turn} as turn from THIS"
        for turn, name in enumerate(names)
    )
    flow.add(
        f"unpivot ({listed(names)}) as ({label}, {value})",
        f"select {listed([*rest, label, value])} from ({copies}) order by place, turn",
    )


def switch(flow):
    """One branch goes to a file, and the other two meet again in a stream."""
    first, second = flow.condition(), flow.condition()
    leaves = f"({first}) is not true and ({second}) is true"
    sink = flow.sink(f"select * from THIS where {leaves} order by rowid")
    merged, mark = flow.world.name("merged"), flow.world.name("mark")
    flow.columns[mark] = BOOL
    flow.add(
        f"switch {{ when {first} then set {mark} = true |> into {merged}; when {second} then into {sink}; "
        f"else set {mark} = false |> into {merged}; }}",
        f"select *, ({first}) is true from THIS where not ({leaves}) order by rowid",
    )
    flow.program.statements.append(flow.text)
    flow.text = f"from {merged}"


def share(flow):
    """Another flow reads the same stream, and deals its rows to two files."""
    flow.text = f"from {flow.as_stream()}"
    sinks = [flow.sink(f"select * from THIS where rowid % 2 = {rest} order by rowid") for rest in (1, 0)]
    flow.program.statements.append(f"{flow.text} |> distribute {{ into {sinks[0]}; into {sinks[1]}; }}")


HOLDING_STAGES = [join, aggregate, order_by, distinct, window, union, pivot, switch, share]
STAGES = [*HOLDING_STAGES, join, join, join, window, distinct, split, unpivot, wait, where, select, limit]


def random_program(world, stages):
    program = Program(world)
    flow = Flow(program, "main")
    for stage in stages:
        if flow.count() > 2 * world.size + 100:
            limit(flow, 2 * world.size)
        stage(flow)
    flow.finish()
    return program


def are_alike(kind, got, expected):
    if kind is not INEXACT or None in (got, expected):
        return got == expected
    return math.isclose(got, expected, rel_tol=1e-9, abs_tol=1e-9)


def check_output(folder, output, about):
    header, *lines = from_csv((folder / output.path).read_bytes().decode())
    assert header == list(output.columns), f"{about}{output.path} has the columns {header}"
    kinds = output.columns.values()
    rows = [
        tuple(None if text is None else kind.read(text) for kind, text in zip(kinds, line, strict=True))
        for line in lines
    ]
    expected = output.rows
    if not output.is_ordered:  # then its first columns are a key
        rows, expected = (
            sorted(each, key=lambda row: [(v is None, v) for v in row]) for each in (rows, expected)
        )
    for line, (got, wanted) in enumerate(zip(rows, expected, strict=False), 2):
        assert got == wanted or all(map(are_alike, kinds, got, wanted)), (
            f"{about}{output.path}:{line}: {header}\n{got}, not\n{wanted}"
        )
    assert len(rows) == len(expected), f"{about}{output.path} has {len(rows)} rows, not {len(expected)}"


def check(folder, program, seed):
    (folder / "p.etl").write_text(program.source())
    built = etlc(folder, "p.etl", "-o", "p", check=False)
    assert built.returncode == 0, f"seed {seed}:\n{program.source()}{built.stderr.decode()}"
    for setting in SETTINGS:
        about = f"seed {seed}, {' '.join(setting)}:\n{program.source()}"
        done = subprocess.run(["./p", *setting], cwd=folder, capture_output=True, timeout=60, check=False)
        assert done.returncode == 0, f"{about}status {done.returncode}: {done.stderr.decode()}"
        for output in program.outputs:
            check_output(folder, output, about)
            (folder / output.path).unlink()


def programs(folder, seed, sizes, firsts, most):
    """One for each of the first stages, with up to `most` others around it."""
    chance = random.Random(seed)
    world = None
    for first in firsts:
        size = chance.choice(sizes)
        world = world if world and world.size == size else World(chance, folder, size)
        stages = [first, *chance.choices(STAGES, k=chance.randint(0, most))]
        chance.shuffle(stages)
        yield random_program(world, stages + [summarise] * (chance.random() < 0.3))


def test_few_rows(folder):
    for seed in range(SEEDS):
        for program in programs(folder, seed, [0, 1, 8, 40, 40, 200, 200], STAGES, 3):
            check(folder, program, seed)


def test_enough_rows_to_spill(folder):
    for seed in range(SEEDS):
        for program in programs(folder, seed, [MANY_ROWS * (1 + seed % 4)], HOLDING_STAGES[:5], 1):
            check(folder, program, seed)
