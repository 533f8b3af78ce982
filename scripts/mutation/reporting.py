"""Compares the survivors with the list of harmless mutants, and prints the totals."""

from collections import Counter
from pathlib import Path

from . import MutationError
from .mutants import Handler, Mutant
from .running import Outcome, Result

# Each entry is a pair of a handler's file name and a mutant's id.
Entries = set[tuple[str, str]]


def read_harmless(path: Path) -> Entries:
    entries: Entries = set()
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        if not line.strip() or line.startswith("#"):
            continue
        fields = [field.strip() for field in line.split("|", maxsplit=2)]
        if len(fields) != 3 or not all(fields):
            raise MutationError(
                f"{path}:{number}: expected `handler | mutant's id | why it is harmless`"
            )
        entries.add((fields[0], fields[1]))
    return entries


def describe(handler: Handler, mutant: Mutant) -> str:
    """Begins like a line of the list of harmless mutants, so that it can be copied there."""
    return f"{handler.path.name} | {mutant.id} | line {mutant.line}: {mutant.change}"


def report(results: list[Result], harmless: Entries) -> bool:
    """Prints the results, and returns whether the survivors are exactly the harmless mutants."""

    def entry(result: Result) -> tuple[str, str]:
        return result.handler.path.name, result.mutant.id

    def having(outcome: Outcome) -> list[Result]:
        return [result for result in results if result.outcome is outcome]

    survivors = having(Outcome.SURVIVED)
    listed = [result for result in survivors if entry(result) in harmless]
    unlisted = [result for result in survivors if entry(result) not in harmless]
    stale = sorted(harmless - {entry(result) for result in survivors})

    _print_results("Not counted, because of a Lua mistake", having(Outcome.LUA_MISTAKE))
    _print_results("Survivors that are listed as harmless", listed)
    _print_results("Survivors that are not listed: widen the search, or list them", unlisted)
    _print_results("Mutants for which idemsim gave no verdict", having(Outcome.NO_VERDICT))
    _print_section(
        "Listed as harmless, but no longer survivors: remove them from the list",
        [" | ".join(each) for each in stale],
    )

    count = Counter(result.outcome for result in results)
    mutants = len(results) - count[Outcome.LUA_MISTAKE]
    print(f"Mutants:                        {mutants}")
    print(f"  caught:                       {count[Outcome.CAUGHT]}")
    print(f"  survived, listed as harmless: {len(listed)}")
    print(f"  survived, not listed:         {len(unlisted)}")
    print(f"  no verdict:                   {count[Outcome.NO_VERDICT]}")
    print(f"Not counted (Lua mistakes):     {count[Outcome.LUA_MISTAKE]}")
    return not (unlisted or stale or count[Outcome.NO_VERDICT])


def _print_results(title: str, results: list[Result]) -> None:
    lines = [f"{describe(each.handler, each.mutant)} ({each.detail})" for each in results]
    _print_section(title, lines)


def _print_section(title: str, lines: list[str]) -> None:
    if lines:
        print(f"{title}:", *lines, sep="\n  ", end="\n\n")
