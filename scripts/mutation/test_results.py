"""Tests of how the output of `idemsim verify` becomes an outcome and an exit code."""

import contextlib
import io
import json
import unittest
from pathlib import Path
from subprocess import CompletedProcess

from .mutants import Handler, Mutant
from .reporting import Entries, report
from .running import Outcome, Result, judge

LIMIT = ("double-charge", "limit")


def outcome_of(code: int, findings: list[tuple[str, str]], stderr: str = "") -> Outcome:
    listed = [{"violation": violation, "cause": cause} for violation, cause in findings]
    stdout = json.dumps({"verdict": "violated" if code else "safe", "findings": listed})
    return judge(CompletedProcess([], code, stdout, stderr), "a.lua", frozenset([LIMIT]))[0]


def passes(outcome: Outcome, harmless: Entries) -> bool:
    mutant = Mutant(id="m", line=1, change="", source="")
    handler = Handler(Path("a.lua"), "gateway", [mutant])
    result = Result(handler=handler, mutant=mutant, outcome=outcome, detail="")
    with contextlib.redirect_stdout(io.StringIO()):
        return report([result], harmless)


class ResultTest(unittest.TestCase):
    def test_only_a_new_finding_catches_a_mutant(self) -> None:
        self.assertIs(outcome_of(0, [LIMIT]), Outcome.SURVIVED)
        self.assertIs(outcome_of(1, [("double-charge", "handler")]), Outcome.CAUGHT)

    def test_a_refused_flag_or_a_crash_is_not_a_lua_mistake(self) -> None:
        self.assertIs(outcome_of(2, [], "a.lua:2: unknown name"), Outcome.LUA_MISTAKE)
        self.assertIs(outcome_of(2, [], "unknown flag"), Outcome.NO_VERDICT)
        self.assertIs(outcome_of(-11, []), Outcome.NO_VERDICT)

    def test_the_survivors_must_be_exactly_the_listed_mutants(self) -> None:
        self.assertTrue(passes(Outcome.SURVIVED, {("a.lua", "m")}))
        self.assertTrue(passes(Outcome.CAUGHT, set()))
        self.assertFalse(passes(Outcome.SURVIVED, set()))
        self.assertFalse(passes(Outcome.CAUGHT, {("a.lua", "m")}))
        self.assertFalse(passes(Outcome.NO_VERDICT, set()))
