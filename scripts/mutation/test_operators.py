"""Tests of the mutation operators and of the mutants' ids."""

import unittest

from . import MutationError
from .mutants import mutants_of
from .tokens import token_texts


def mutated(operator: str, source: str) -> list[str]:
    return [each.source.strip() for each in mutants_of(source) if each.id.startswith(operator)]


class OperatorTest(unittest.TestCase):
    def test_drops_statements_but_not_declarations(self) -> None:
        self.assertEqual(mutated("drop-statement", "local a = 1 f(a)"), ["local a = 1"])

    def test_replaces_a_call_with_each_of_its_results(self) -> None:
        self.assertEqual(
            mutated("drop-call", "won = redis.set_nx(k, v)"), ["won = true", "won = false"]
        )

    def test_swaps_adjacent_calls(self) -> None:
        self.assertEqual(
            mutated("swap-calls", "charge(r)\nredis.del(k)"), ["redis.del(k)\ncharge(r)"]
        )

    def test_does_not_move_a_use_before_its_declaration(self) -> None:
        self.assertEqual(mutated("swap-calls", "local k = redis.get(a) charge(r, k)"), [])

    def test_changes_a_key_inside_pcall(self) -> None:
        mutants = mutated("change-key", "function handle(r) pcall(charge, r, key) end")
        self.assertIn("function handle(r) pcall(charge, r, r.event_id) end", mutants)

    def test_does_not_take_a_transaction_for_a_key(self) -> None:
        self.assertEqual(mutated("change-key", "local t = db.begin() charge(record, t)"), [])

    def test_changes_comparisons_outside_strings_and_comments(self) -> None:
        self.assertEqual(mutated("change-comparison", 'x = a == "<" -- >'), ['x = a ~= "<" -- >'])

    def test_negates_a_whole_condition(self) -> None:
        self.assertEqual(
            mutated("negate-condition", "if a or b then end"), ["if not (a or b) then end"]
        )

    def test_changes_a_status_and_a_kind_of_error(self) -> None:
        self.assertIn('a, b = "DONE", "DONE"', mutated("change-status", 'a, b = "NEW", "DONE"'))
        self.assertIn(
            'x = e.kind == "timeout"', mutated("change-status", 'x = e.kind == "conflict"')
        )

    def test_makes_a_duration_much_shorter_and_much_longer(self) -> None:
        self.assertEqual(
            mutated("change-duration", 'sleep("1m30s")'), ['sleep("90ms")', 'sleep("25h")']
        )

    def test_swallows_errors(self) -> None:
        self.assertEqual(
            mutated("swallow-error", "charge(r) error(e)"),
            ["pcall(function() charge(r) end) error(e)", "charge(r) return"],
        )

    def test_drops_the_key_or_the_transaction(self) -> None:
        self.assertEqual(
            mutated("drop-argument", "charge(r, key, tx)"), ["charge(r, tx)", "charge(r, key)"]
        )
        self.assertEqual(
            mutated("drop-argument", "tx = db.begin() tx:insert(t, k)"),
            ["tx = db.begin() db.insert(t, k)"],
        )


class MutantTest(unittest.TestCase):
    SOURCE = "function handle(record) charge(record) charge(record) f() charge(record) end"

    def test_mutants_and_their_ids_are_distinct(self) -> None:
        mutants = mutants_of(self.SOURCE)
        sources = {token_texts(each.source) for each in mutants} - {token_texts(self.SOURCE)}
        self.assertEqual(len(sources), len(mutants))
        self.assertEqual(len({each.id for each in mutants}), len(mutants))

    def test_ids_do_not_depend_on_layout_or_on_other_statements(self) -> None:
        moved = "-- A comment.\nlocal unused\n" + self.SOURCE.replace(" ", "\n  ")
        self.assertEqual(
            {each.id for each in mutants_of(moved)}, {each.id for each in mutants_of(self.SOURCE)}
        )

    def test_a_syntax_error_names_its_line(self) -> None:
        with self.assertRaisesRegex(MutationError, 'line 2: expected "then"'):
            mutants_of("\nif a end")
