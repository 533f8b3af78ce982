"""Runs `idemsim verify` on a handler and its mutants, and decides which mutants were caught."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from . import MutationError
from .mutants import Handler, Mutant

_EXIT_BAD_INPUT = 2
_EXITS_WITH_VERDICT = (0, 1, 3)

# Each finding is a pair of its violation and its cause.
Findings = frozenset[tuple[str, str]]


class Outcome(Enum):
    CAUGHT = auto()
    SURVIVED = auto()
    LUA_MISTAKE = auto()
    NO_VERDICT = auto()


@dataclass(frozen=True)
class Result:
    handler: Handler
    mutant: Mutant
    outcome: Outcome
    detail: str


def verify_original(idemsim: str, handler: Handler, jobs: int) -> Findings:
    """Gives the findings of a handler, which must be safe and so has only limits."""
    process = _verify(idemsim, handler.path, handler, ["--jobs", str(jobs)])
    try:
        verdict, findings = _read_verdict(process)
    except MutationError as error:
        raise MutationError(f"{handler.path}: {error}") from error
    if verdict != "safe":
        raise MutationError(
            f'{handler.path}: the verdict is "{verdict}", but only a safe handler can be mutated. '
            "Run `idemsim verify` on the handler to see why"
        )
    return findings


def verify_mutant(
    idemsim: str, handler: Handler, mutant: Mutant, original: Findings, effort: str
) -> Result:
    with tempfile.TemporaryDirectory(prefix="idemsim-mutant-") as folder:
        path = Path(folder, handler.path.name)
        path.write_text(mutant.source, encoding="utf-8")
        flags = ["--fail-fast", "--no-fixes", "--jobs", "1", "--effort", effort]
        process = _verify(idemsim, path, handler, flags)
    outcome, detail = judge(process, path.name, original)
    return Result(handler=handler, mutant=mutant, outcome=outcome, detail=detail)


def judge(
    process: subprocess.CompletedProcess[str], file_name: str, original: Findings
) -> tuple[Outcome, str]:
    # A refused flag has the same exit code as a Lua mistake, but its message names no Lua file.
    if process.returncode == _EXIT_BAD_INPUT and file_name in process.stderr:
        return Outcome.LUA_MISTAKE, process.stderr.strip().partition("\n")[0]
    try:
        verdict, findings = _read_verdict(process)
    except MutationError as error:
        return Outcome.NO_VERDICT, str(error)
    if new := sorted(findings - original):
        return Outcome.CAUGHT, ", ".join(f"{violation} ({cause})" for violation, cause in new)
    return Outcome.SURVIVED, f"the verdict is {verdict}"


def _verify(
    idemsim: str, path: Path, handler: Handler, flags: list[str]
) -> subprocess.CompletedProcess[str]:
    command = [idemsim, "verify", str(path), "--format", "json"]
    # Under the frameworks' defaults every handler loses orders, whatever the mutant does.
    for setting in (
        f"charge={handler.charge}",
        "client.max_attempts=unlimited",
        "client.on_exhausted=dead-letter",
        "database.timeout=30s",
        "gateway.timeout=80s",
        "gateway.http_retries=0",
    ):
        command += ["--set", setting]
    if handler.longest_fault:
        command += ["--max-duration", handler.longest_fault]
    try:
        return subprocess.run(command + flags, capture_output=True, text=True, check=False)
    except OSError as error:
        raise MutationError(
            f"cannot run {idemsim}: {error.strerror}. Build idemsim, or give --idemsim PATH"
        ) from error


def _read_verdict(process: subprocess.CompletedProcess[str]) -> tuple[str, Findings]:
    if process.returncode not in _EXITS_WITH_VERDICT:
        raise MutationError(
            f"idemsim verify exited with code {process.returncode}: {process.stderr.strip()}"
        )
    try:
        report = json.loads(process.stdout)
        findings = frozenset((each["violation"], each["cause"]) for each in report["findings"])
        return report["verdict"], findings
    except (ValueError, KeyError, TypeError) as error:
        raise MutationError(f"cannot read the JSON of idemsim verify: {error!r}") from error
