#!/usr/bin/env python3
"""Searches a real service, and checks the result's account of calls against PostgreSQL's own log.

usage: compare_with_postgres_log.py IDEMSIM SERVICE_FILE [FLAG...] >result.json

It prints the result of `verify` as JSON, and the comparison on standard error. It exits with 1 if
the server ran a statement more often than the account has it. The account may have more, since a
fault can keep a statement from the server.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

# This shares no code with idemsim's own reader of SQL.
COMMENT_OR_VALUE = re.compile(
    r"""(?P<comment>--[^\n]*|/\*.*?\*/)|(?P<name>"[^"]*")"""
    r"""|\b[eE]'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'|\$(?P<tag>[A-Za-z_]*)\$.*?\$(?P=tag)\$|\$\d+|\b\d\w*""",
    re.DOTALL,
)
LOGGED_STATEMENT = re.compile(r"^[^\t\n]*?LOG:  (?:statement|execute (?!fetch from )[^:\n]*): (.*(?:\n\t.*)*)", re.MULTILINE)


def shapes_in(sql: str) -> list[str]:
    """Each statement without its comments, values, digits and spaces."""
    bare = COMMENT_OR_VALUE.sub(lambda found: found["name"] or (" " if found["comment"] else "?"), sql)
    bare = re.sub(r"[\s\d]", "", bare)
    bare = re.sub(r"\?(,\?)+", "?", bare)
    bare = re.sub(r"\(\?\)(,\(\?\))+", "(?)", bare)
    return [shape for shape in bare.split(";") if shape]


def search(command: list[str]) -> tuple[str, str]:
    """Returns the result and the log. idemsim may remove the log, so it is opened early."""
    folder = Path(tempfile.mkdtemp(prefix="idemsim-log-"))
    folder.chmod(0o711)
    with tempfile.TemporaryFile("w+") as result:
        process = subprocess.Popen(command, stdout=result, env={**os.environ, "TMPDIR": str(folder)})
        while not (logs := list(folder.glob("*/logs/postgres.log"))):
            if process.poll() is not None:
                shutil.rmtree(folder)
                sys.exit("idemsim ended before PostgreSQL had started")
            time.sleep(0.05)
        with logs[0].open(errors="replace") as log:
            if process.wait() not in (0, 1, 3):
                sys.exit(process.returncode)
            if not any(folder.iterdir()):
                folder.rmdir()
            result.seek(0)
            return result.read(), log.read()


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    result, log = search([sys.argv[1], "verify", *sys.argv[2:], "--format", "json"])
    print(result, end="")

    logged: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for sql in LOGGED_STATEMENT.findall(log):
        if not sql.startswith("/* idemsim */"):
            for shape in shapes_in(sql):
                logged[shape] += 1
                examples.setdefault(shape, " ".join(sql.split())[:70])
    seen: Counter[str] = Counter()
    statuses: dict[str, set[str]] = {}
    for call in json.loads(result)["calls"]:
        for shape in shapes_in(call["call"]) if call["server"] == "database" else []:
            seen[shape] += call["seen"]
            statuses.setdefault(shape, set()).add(call["status"])

    print("in the log  in the account", file=sys.stderr)
    for shape, count in logged.items():
        status = ", ".join(sorted(statuses.get(shape, {"MISSING"})))
        print(f"{count:10}  {seen[shape]:6} {status:17} {examples[shape]}", file=sys.stderr)
    missing = (logged - seen).total()
    print(f"PostgreSQL logged {logged.total()} statements, and the account lacks {missing}", file=sys.stderr)
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
