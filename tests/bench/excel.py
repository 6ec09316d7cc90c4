#!/usr/bin/env python3
"""Times the etlc on PATH against fastexcel, which is calamine with Arrow output, on one .xlsx sheet.

etlc's time is a whole process that also writes the rows as CSV. fastexcel's is only its load of the
sheet, measured inside Python. Each is the best of several runs, and both must agree on the rows.
"""

import argparse
import random
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"'
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
CUSTOMERS = 50000
COLUMNS = {
    "id": "int",
    "customer": "text",
    "city": "text",
    "day": "date",
    "quantity": "int",
    "price": "decimal(10, 2)",
    "weight": "float",
    "paid": "bool",
}
PEER = """
import sys, time, fastexcel, pyarrow.compute
start = time.perf_counter()
rows = fastexcel.read_excel(sys.argv[1]).load_sheet_eager(0)
seconds = time.perf_counter() - start
print(seconds, rows.num_rows, int(pyarrow.compute.sum(rows["quantity"]).as_py()), fastexcel.__version__)
"""


def relationships(**targets: str) -> str:
    items = (f'<Relationship Id="{k}" Type="{RELATIONS}/{k}" Target="{v}"/>' for k, v in targets.items())
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{"".join(items)}</Relationships>'


def spell_row(line: int, cells: list[tuple[str, object]]) -> str:
    lettered = zip("ABCDEFGH", cells, strict=True)
    items = (f'<c r="{letter}{line}"{mark}><v>{value}</v></c>' for letter, (mark, value) in lettered)
    return f'<row r="{line}" spans="1:8">{"".join(items)}</row>'


def make_order(line: int, chance: random.Random) -> list[tuple[str, object]]:
    """As Excel saves cells: shared strings, and fractions of 17 digits."""
    return [
        ("", line),
        (' t="s"', len(COLUMNS) + chance.randrange(CUSTOMERS)),
        (' t="s"', len(COLUMNS) + CUSTOMERS + chance.randrange(200)),
        (' s="1"', chance.randrange(43000, 46000)),
        ("", chance.randrange(100)),
        ("", f"{chance.randrange(10**6) / 100:.17g}"),
        ("", f"{chance.random() * 50:.17g}"),
        (' t="b"', chance.randrange(2)),
    ]


def write_workbook(path: Path, count: int) -> None:
    chance = random.Random(1)
    strings = [
        *COLUMNS,
        *(f"Customer {n} &amp; Sons" for n in range(CUSTOMERS)),
        *(f"Città {n}" for n in range(200)),
    ]
    items = "".join(f"<si><t>{string}</t></si>" for string in strings)
    parts = {
        "_rels/.rels": relationships(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": relationships(
            worksheet="worksheets/sheet1.xml", styles="styles.xml", sharedStrings="sharedStrings.xml"
        ),
        "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{RELATIONS}">'
        '<sheets><sheet name="Orders" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        "xl/styles.xml": f"<styleSheet {MAIN}>"
        '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
        "xl/sharedStrings.xml": f"<sst {MAIN}>{items}</sst>",
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
        with archive.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.write(f'<worksheet {MAIN}><dimension ref="A1:H{count + 1}"/><sheetData>'.encode())
            sheet.write(spell_row(1, [(' t="s"', index) for index in range(len(COLUMNS))]).encode())
            for line in range(2, count + 2):
                sheet.write(spell_row(line, make_order(line, chance)).encode())
            sheet.write(b"</sheetData></worksheet>")


def time_program(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def compare(folder: Path, python: str, runs: int) -> None:
    book, program = folder / "orders.xlsx", str(folder / "read")
    columns = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
    (folder / "read.etl").write_text(f"from excel('{book}') ({columns});")
    subprocess.run(["etlc", f"{program}.etl", "-o", program], check=True)
    rows = subprocess.check_output([program, "--log", "none"], text=True).splitlines()[1:]
    answers = [
        subprocess.check_output([python, "-c", PEER, str(book)], text=True).split() for _ in range(runs)
    ]
    _, count, total, version = answers[0]
    if (len(rows), sum(int(row.split(",")[4]) for row in rows)) != (int(count), int(total)):
        raise SystemExit("etlc and fastexcel disagree on the rows")
    peer = min(float(answer[0]) for answer in answers)
    print(f"{count} rows, {book.stat().st_size / 1e6:.0f} MB\nfastexcel {version}: {peer:.3f} s")
    settings: dict[str, list[str]] = {"1 thread": ["--threads", "1"], "all threads": []}
    for label, options in settings.items():
        seconds = min(time_program([program, "--log", "none", *options]) for _ in range(runs))
        print(f"etlc, {label}: {seconds:.3f} s, {peer / seconds:.1f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="a Python that has fastexcel and pyarrow")
    parser.add_argument("--rows", type=int, default=500000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_workbook(Path(folder) / "orders.xlsx", arguments.rows)
        compare(Path(folder), arguments.python, arguments.runs)


if __name__ == "__main__":
    main()
