"""The command line of scripts/mutate."""

import argparse
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import MutationError
from .mutants import Handler, Mutant, read_handler
from .reporting import describe, read_harmless, report
from .running import Result, verify_mutant, verify_original

_ROOT = Path(__file__).resolve().parents[2]

_DESCRIPTION = """\
Makes mutants of Lua handlers that pass `idemsim verify`, and runs `verify` on each mutant. A mutant
is caught if it has a finding that its original lacks. The exit code is 0 if the survivors are
exactly those in the list of harmless mutants, 1 if they are not, and 2 for bad input."""

Selection = list[tuple[Handler, Mutant]]


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    try:
        return _run(options)
    except (MutationError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/mutate", description=_DESCRIPTION)
    parser.add_argument(
        "handlers",
        metavar="HANDLER.lua",
        nargs="+",
        type=Path,
        help='a handler whose first line is "-- charge: gateway" or "-- charge: database"',
    )
    parser.add_argument(
        "--idemsim",
        metavar="PATH",
        default=str(_ROOT / "build/release/idemsim"),
        help="the program to measure (default: build/release/idemsim)",
    )
    parser.add_argument(
        "--jobs",
        metavar="N",
        type=int,
        default=os.cpu_count() or 1,
        help="verify N mutants at a time (default: all cores)",
    )
    parser.add_argument(
        "--effort",
        choices=("quick", "normal", "deep"),
        default="normal",
        help="as for `idemsim verify`; the originals always get the default",
    )
    parser.add_argument("--list", action="store_true", help="print the mutants and run nothing")
    parser.add_argument(
        "--match",
        metavar="PATTERN",
        default="",
        help="keep only the mutants whose line in --list matches this regular expression",
    )
    parser.add_argument("--write", metavar="DIR", type=Path, help="also save the mutants there")
    parser.add_argument(
        "--harmless",
        metavar="FILE",
        type=Path,
        default=_ROOT / "tests/handlers/harmless.txt",
        help="the list of harmless mutants (default: tests/handlers/harmless.txt)",
    )
    options = parser.parse_args(arguments)
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    if len({path.name for path in options.handlers}) < len(options.handlers):
        parser.error("the handlers must have different file names")
    try:
        options.match = re.compile(options.match)
    except re.error as error:
        parser.error(f"--match is not a regular expression: {error}")
    return options


def _run(options: argparse.Namespace) -> int:
    handlers = [read_handler(path) for path in options.handlers]
    selection = [
        (handler, mutant)
        for handler in handlers
        for mutant in handler.mutants
        if options.match.search(describe(handler, mutant))
    ]
    if not selection:
        raise MutationError("there are no mutants; check the handlers and --match")
    if options.write:
        _write(selection, options.write)
    if options.list:
        for handler, mutant in selection:
            print(describe(handler, mutant))
        return 0

    # An entry is not judged if its handler was not given, or if --match left its mutant out.
    names = {handler.path.name for handler in handlers}
    existing = {(each.path.name, mutant.id) for each in handlers for mutant in each.mutants}
    left_out = existing - {(handler.path.name, mutant.id) for handler, mutant in selection}
    harmless = {entry for entry in read_harmless(options.harmless) if entry[0] in names} - left_out
    results = _verify_all(selection, options.idemsim, options.jobs, options.effort)
    return 0 if report(results, harmless) else 1


def _write(selection: Selection, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for handler, mutant in selection:
        path = folder / f"{handler.path.stem}.{mutant.id}.lua"
        path.write_text(mutant.source, encoding="utf-8")


def _verify_all(selection: Selection, idemsim: str, jobs: int, effort: str) -> list[Result]:
    handlers = {handler.path: handler for handler, _ in selection}
    originals = {path: verify_original(idemsim, each, jobs) for path, each in handlers.items()}

    def verify(pair: tuple[Handler, Mutant]) -> Result:
        handler, mutant = pair
        return verify_mutant(idemsim, handler, mutant, originals[handler.path], effort)

    results = []
    with ThreadPoolExecutor(jobs) as pool:
        for result in pool.map(verify, selection):
            results.append(result)
            outcome = result.outcome.name.lower().replace("_", " ")
            name = f"{result.handler.path.name} | {result.mutant.id}"
            print(f"[{len(results)}/{len(selection)}] {name}: {outcome}", file=sys.stderr)
    return results
