"""Makes a test of each line of expressions.txt."""

from functools import partial
from pathlib import Path

from support import etlc


def check_expression(source, expected, folder):
    done = etlc(folder, "eval", source, check=False)
    if expected.startswith("!"):
        assert done.returncode == 1 and expected[1:] in done.stderr.decode(), done
    else:
        assert (done.returncode, done.stdout.decode()) == (0, expected + "\n"), done


for line in Path(__file__).with_name("expressions.txt").read_text().splitlines():
    if line and not line.startswith("#"):
        globals()[f"test_: {line}"] = partial(check_expression, *line.split(" => "))
