"""The inputs of the benchmarks, and each job of tests/bench/run in etlc's words and in DuckDB's."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

DUCKDB = os.environ.get("DUCKDB", "duckdb")
TYPES = {
    "id": ("int", "BIGINT"),
    "name": ("text", "VARCHAR"),
    "note": ("text", "VARCHAR"),
    "price": ("decimal(12, 2)", "DECIMAL(12,2)"),
    "day": ("date", "DATE"),
    "seen": ("timestamp", "TIMESTAMP"),
    "weight": ("float", "DOUBLE"),
}
WIDE = 300
SCHEMA = ", ".join(f"{name} {own}" for name, (own, _) in TYPES.items())
COLUMNS = "columns = {" + ", ".join(f"{name}: '{peer}'" for name, (_, peer) in TYPES.items()) + "}"
WORDS = "['Ada', 'van Dam', 'harbour road', 'OLD MARKET 7', 'x', 'Zoe', 'gift wrap', 'call first']"
OTHER_WORDS = "['Мария', '王芳', 'Привет мир', '北京市朝阳区', 'ЖУК', 'Иван', '上海', 'αβγ']"


def table(words: str) -> str:
    def pick(salt: int) -> str:
        return f"{words}[1 + (hash(i, {salt}) % 8)::INT]"

    return f"""SELECT i AS id, {pick(1)} || ' ' || {pick(2)} AS name,
        {pick(3)} || ';' || {pick(4)} || ';' || hash(i, 5) % 1000 AS note,
        (hash(i, 6) % 1000000 / 100)::DECIMAL(12,2) AS price,
        DATE '2015-01-01' + (hash(i, 7) % 4000)::INT AS day,
        TIMESTAMP '2015-01-01' + to_seconds(hash(i, 8) % 300000000) AS seen,
        hash(i, 9) % 100000 / 1000 AS weight
        FROM range($ROWS) t(i)"""


def copy(query: str, name: str, options: str = "HEADER") -> str:
    return f"$DUCKDB -c \"COPY ({query}) TO '{name}' ({options})\""


def wide_table() -> str:
    cells = (f"hash(i, {n}) % 10000" if n % 2 else f"'v' || hash(i, {n}) % 1000" for n in range(WIDE))
    return (
        f"SELECT {', '.join(f'{cell} AS c{n}' for n, cell in enumerate(cells))} FROM range($ROWS // 20) t(i)"
    )


# Keys for tests/bench/relations. Most of the skewed ones are small, and over a third are 0.
KEYS = """SELECT i AS id, hash(i, 1) % 100 AS few, hash(i, 2) % $ROWS AS many,
    floor($ROWS * pow(hash(i, 3) % 1000000 / 1e6, 16))::BIGINT AS skewed,
    'customer no. ' || hash(i, 4) % $ROWS AS name, (hash(i, 5) % 1000000 / 100)::DECIMAL(12,2) AS price
    FROM range($ROWS) t(i)"""

# Each file's name, the file that it is made from, and the command that makes it.
INPUTS = {
    "plain.csv": ("", copy(table(WORDS), "plain.csv")),
    "quoted.csv": ("", copy(table(WORDS), "quoted.csv", "FORCE_QUOTE *")),
    "unicode.csv": ("", copy(table(OTHER_WORDS), "unicode.csv")),
    "tangled.csv": ("", copy(table(WORDS.replace("'x'", "'a' || chr(34) || chr(10)")), "tangled.csv")),
    "plain.jsonl": ("", copy(table(WORDS), "plain.jsonl", "FORMAT json")),
    "narrow.csv": ("", copy("SELECT hash(i) % 1000 AS n FROM range($ROWS * 10) t(i)", "narrow.csv")),
    "wide.csv": ("", copy(wide_table(), "wide.csv")),
    "keys.csv": ("", copy(KEYS, "keys.csv")),
    "crlf.csv": ("plain.csv", r"sed 's/$/\r/' plain.csv >crlf.csv"),
    "bars.csv": ("plain.csv", "sed 's/,/|~|/g' plain.csv >bars.csv"),
    "escaped.csv": ("quoted.csv", r"""sed 's/;x;/;\\";/' quoted.csv >escaped.csv"""),
    "faulty.csv": ("plain.csv", "sed '100~100s/,/,,/' plain.csv >faulty.csv"),
    "plain.csv.gz": ("plain.csv", "gzip -k plain.csv"),
    "plain.csv.zst": ("plain.csv", "zstd -q plain.csv"),
    "gbk.csv": ("unicode.csv", "iconv -f utf-8 -t gbk unicode.csv >gbk.csv"),
}

# etlc's expression, and DuckDB's where that differs.
FUNCTIONS = {
    "upper(name)": "",
    "trim(name)": "",
    "length(note)": "",
    "reverse(name)": "",
    "substring(note, 3, 8)": "",
    "right(note, 5)": "",
    "lpad(name, 30, '*')": "",
    "replace(note, 'a', 'AA')": "",
    "translate(note, 'abc', 'xyz')": "",
    "split_part(note, ';', 2)": "",
    "strpos(note, 'road')": "",
    "concat(name, '-', id)": "",
    "note like '%a_b%r%'": "",
    "name ilike '%ada%'": "",
    "regexp_like(note, '[a-z]+ [0-9]')": "regexp_matches(note, '[a-z]+ [0-9]')",
    "regexp_extract(note, '[0-9]+')": "",
    "regexp_replace(note, '[aeiou]', '_')": "regexp_replace(note, '[aeiou]', '_', 'g')",
    "md5(note)": "",
    "sha256(note)": "",
    "to_base64(note)": "to_base64(encode(note))",
    "round(price * 1.19, 2)": "",
    "id * 7919 % 1000": "",
    "sqrt(weight)": "",
    "weight * 1.1": "",
    "year(day) + week(day)": "",
    "day + interval 1 month": "(day + interval 1 month)::DATE",
    "date_diff(day, seen, 'day')": "date_diff('day', day, seen)",
    "to_char(seen, 'dd/MM/yyyy HH:mm')": "strftime(seen, '%d/%m/%Y %H:%M')",
    "to_char(day, 'EEE d MMM yyyy')": "strftime(day, '%a %-d %b %Y')",
    "to_char(price, '#,##0.00')": "format('{:,.2f}', price::DOUBLE)",
    "row_number()": "row_number() OVER ()",
    "lag(name)": "lag(name) OVER ()",
}


@dataclass
class Workload:
    name: str
    file: str
    program: str
    query: str
    feed: str = ""
    peer_feed: str = ""
    arguments: str = ""
    source_name: str = "own.etl"
    copy_options: str = "HEADER"


def read(file: str, options: str = "") -> str:
    options += "" if "escape" in options else ", escape = '\"'"
    return f"read_csv('{file}', header = true, auto_detect = false, {COLUMNS}{options})"


def shape(name: str, file: str, options: str = "", peer_options: str = "", tail: str = "") -> Workload:
    """The same light job on each shape of input."""
    return Workload(
        name,
        file,
        f"from csv('{file}'{options}) ({SCHEMA}) |> set name = upper(name), price = price * 2{tail};",
        f"SELECT * REPLACE (upper(name) AS name, price * 2 AS price) FROM {read(file, peer_options)}",
    )


def shapes() -> Iterator[Workload]:
    for name in ("plain", "quoted", "crlf", "unicode", "tangled"):
        yield shape(name, f"{name}.csv")
    yield shape("gzip", "plain.csv.gz")
    yield shape("zstd", "plain.csv.zst")
    yield shape("separator", "bars.csv", ", separator: '|~|'", ", delim = '|~|'")
    yield shape("escape", "escaped.csv", ", escape: '\\'", ", escape = '\\'")
    yield shape("rejects", "faulty.csv", "", ", ignore_errors = true", " |> on error skip")
    yield shape("line filter", "plain.csv", ", skip_matching: '^#'", ", comment = '#'")
    piped = shape("pipe", "/dev/stdin")
    piped.file, piped.feed, piped.peer_feed = "plain.csv", "cat plain.csv |", "cat plain.csv |"
    yield piped
    gbk = shape("gbk", "gbk.csv", ", encoding: 'gbk'")
    gbk.query, gbk.peer_feed = piped.query, "iconv -f gbk -t utf-8 gbk.csv |"
    yield gbk
    json = shape("jsonl", "plain.jsonl")
    json.program = json.program.replace("csv(", "jsonl(")
    json.query = json.query.split(" FROM ")[0] + f" FROM read_ndjson('plain.jsonl', {COLUMNS})"
    yield json
    whole = f"from csv('plain.csv') ({SCHEMA}) |> drop price |> into jsonl('-');"
    query = f"SELECT * EXCLUDE (price) FROM {read('plain.csv')}"
    yield Workload("jsonl out", "plain.csv", whole, query, copy_options="FORMAT json")
    narrow = "SELECT n + 1 AS n FROM read_csv('narrow.csv', header = true, columns = {n: 'BIGINT'})"
    yield Workload("narrow", "narrow.csv", "from csv('narrow.csv') (n int) |> set n = n + 1;", narrow)
    wide = ", ".join(f"c{n} {'int' if n % 2 else 'text'}" for n in range(WIDE))
    yield Workload("wide", "wide.csv", f"from csv('wide.csv') ({wide});", "FROM read_csv('wide.csv')")


def control_files() -> Iterator[Workload]:
    """One job on text, as a loader and as a program."""
    query = "SELECT * REPLACE (upper(name) AS name, lpad(note, 30, '*') AS note) FROM "
    query += "read_csv('plain.csv', all_varchar = true)"
    control = """lang=java (id, name "upper(name)", note "lpad(note, 30, '*')", price, day, seen, weight)"""
    arguments = "--csv -f plain.csv --skip-header"
    yield Workload("loader", "plain.csv", control, query, arguments=arguments, source_name="own.ctrl")
    program = "from csv('plain.csv') |> set name = upper(name), note = lpad(note, 30, '*');"
    yield Workload("loader as .etl", "plain.csv", program, query)


def workloads() -> Iterator[Workload]:
    yield from shapes()
    yield from control_files()
    for own, peer in FUNCTIONS.items():
        program = f"from csv('plain.csv') ({SCHEMA}) |> select id, {own} as x;"
        yield Workload(
            own[:22], "plain.csv", program, f"SELECT id, {peer or own} AS x FROM {read('plain.csv')}"
        )
