"""The mutation operators. Each one yields every edit of its kind that a handler allows."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from .syntax import Call, Syntax


@dataclass(frozen=True)
class Edit:
    span: range
    replacement: str


@dataclass(frozen=True)
class _Signature:
    """What the operators need to know about a call to a server."""

    key: int | None = None  # The index of the argument that is the key.
    optional_from: int | None = None  # The index of the first argument that may be left out.
    results: tuple[str, ...] = ("nil",)  # The values that can stand in for a dropped call.


_BOOLEAN = ("true", "false")
_SERVER_CALLS = {
    "charge": _Signature(key=1, optional_from=1),
    "redis.get": _Signature(key=0),
    "redis.set": _Signature(key=0, optional_from=2),
    "redis.set_nx": _Signature(key=0, optional_from=2, results=_BOOLEAN),
    "redis.del": _Signature(key=0, results=_BOOLEAN),
    "redis.del_if": _Signature(key=0, results=_BOOLEAN),
    "db.select": _Signature(key=1),
    "db.insert": _Signature(key=1, optional_from=2),
    "db.insert_if_absent": _Signature(key=1, optional_from=2, results=_BOOLEAN),
    "db.update": _Signature(key=1, results=_BOOLEAN),
    "db.commit": _Signature(),
    "db.rollback": _Signature(),
}

_OTHER_COMPARISONS = {
    "==": ("~=",),
    "~=": ("==",),
    "<": ("<=", ">"),
    "<=": ("<", ">"),
    ">": (">=", "<"),
    ">=": (">", "<"),
    "and": ("or",),
    "or": ("and",),
}

_OTHER_ERROR_KINDS = ("timeout", "unavailable", "connection-lost")
_STATUS = re.compile(r"[A-Z][A-Z_]+")

_MICROSECONDS = {
    "d": 86_400_000_000,
    "h": 3_600_000_000,
    "m": 60_000_000,
    "s": 1_000_000,
    "ms": 1_000,
    "us": 1,
}
_DURATION_PART = re.compile(r"(\d+(?:\.\d+)?)(us|ms|s|m|h|d)")
_DURATION = re.compile(f"(?:{_DURATION_PART.pattern})+")
_DURATION_FACTOR = 1000
_LONGEST_DURATION = 3650 * _MICROSECONDS["d"]  # idemsim refuses anything longer.


def _transactions(syntax: Syntax) -> set[str]:
    """The names that are assigned the result of db.begin."""
    return {
        syntax.tokens[call.span.start - 2].text
        for call in syntax.calls
        if syntax.words(call.function) == ["db", ".", "begin"]
        and syntax.tokens[call.span.start - 1].text == "="
    }


def _function_name(syntax: Syntax, function: range) -> str:
    """Gives "db.insert" for db.insert, tx:insert and tx.insert alike."""
    words = syntax.words(function)
    if len(words) == 3 and words[0] in _transactions(syntax):
        return f"db.{words[2]}"
    return "".join(words)


def _server_calls(syntax: Syntax) -> Iterator[tuple[Call, _Signature]]:
    """Yields each call to a server, and reads pcall(f, a, b) as f(a, b)."""
    for call in syntax.calls:
        function, arguments = call.function, call.arguments
        if syntax.text(function) == "pcall" and arguments:
            function, *arguments = arguments
        if signature := _SERVER_CALLS.get(_function_name(syntax, function)):
            yield Call(call.span, function, arguments), signature


def _calls_with_effects(syntax: Syntax) -> list[Call]:
    """The calls to servers, to pcall and to the handler's own functions."""
    own = {b.text for a, b in pairwise(syntax.tokens) if a.text == "function" and b.kind == "name"}
    names = {"pcall", *own, *_SERVER_CALLS}
    return [call for call in syntax.calls if _function_name(syntax, call.function) in names]


def _strings(syntax: Syntax) -> Iterator[tuple[range, str]]:
    for index, token in enumerate(syntax.tokens):
        if token.kind == "string":
            yield range(index, index + 1), token.text[1:-1]


def _defines_function(syntax: Syntax, statement: range) -> bool:
    words = syntax.words(statement)
    return words[0] == "function" or words[:2] == ["local", "function"]


def _declared_names(syntax: Syntax, statement: range) -> set[str]:
    words = syntax.words(statement)
    if words[0] != "local":
        return set()
    return set(words[1 : words.index("=")] if "=" in words else words[1:]) - {","}


def _record_name(syntax: Syntax) -> str:
    words = [token.text for token in syntax.tokens]
    for index in range(len(words) - 3):
        if words[index : index + 3] == ["function", "handle", "("]:
            return words[index + 3]
    return "record"


def _without_item(items: list[range], index: int) -> Edit:
    """Removes one item of a list, together with the comma beside it."""
    if index > 0:
        return Edit(range(items[index - 1].stop, items[index].stop), "")
    return Edit(range(items[0].start, items[1].start) if len(items) > 1 else items[0], "")


def drop_statement(syntax: Syntax) -> Iterator[Edit]:
    """Declarations stay, because a handler that uses an unknown name does not run."""
    for statement in syntax.statements:
        if not _declared_names(syntax, statement) and not _defines_function(syntax, statement):
            yield Edit(statement, "")


def drop_call(syntax: Syntax) -> Iterator[Edit]:
    """Replaces a call whose result is used with a result that the call could have had."""
    for call in syntax.calls:
        # A constant cannot be indexed, so `db.select(t, k).status` keeps its call.
        following = syntax.tokens[call.span.stop : call.span.stop + 1]
        is_indexed = any(token.text in (".", ":", "[") for token in following)
        if call.span in syntax.statements or is_indexed:
            continue
        name = _function_name(syntax, call.function)
        if name in _SERVER_CALLS:
            yield from (Edit(call.span, result) for result in _SERVER_CALLS[name].results)
        elif name == "pcall":
            yield Edit(call.span, "true")
        elif name in ("park", "retry_later"):
            yield Edit(call.span, "ack()")


def swap_calls(syntax: Syntax) -> Iterator[Edit]:
    """Swaps two adjacent statements, if either makes a call and the second can run first."""
    starts = [call.span.start for call in _calls_with_effects(syntax)]
    for block in syntax.blocks:
        for first, second in pairwise(block):
            both = range(first.start, second.stop)
            if (
                any(start in both for start in starts)
                and not _defines_function(syntax, first)
                and not _defines_function(syntax, second)
                and syntax.tokens[second.start].text != "return"
                and _declared_names(syntax, first).isdisjoint(syntax.words(second))
            ):
                between = syntax.source[syntax.offsets(first)[1] : syntax.offsets(second)[0]]
                yield Edit(both, syntax.text(second) + between + syntax.text(first))


def change_key(syntax: Syntax) -> Iterator[Edit]:
    """Changes each use of the record's ids, and each key that is computed somewhere else."""
    record = _record_name(syntax)
    ids = ([record, ".", "order_id"], [record, ".", "event_id"])
    triples = (range(index, index + 3) for index in range(len(syntax.tokens) - 2))
    id_uses = [span for span in triples if syntax.words(span) in ids]
    other_keys = [
        call.arguments[signature.key]
        for call, signature in _server_calls(syntax)
        if signature.key is not None and signature.key < len(call.arguments)
    ]
    keys = id_uses + [
        key
        for key in other_keys
        if syntax.text(key) not in _transactions(syntax)
        and not any(use.start in key for use in id_uses)
    ]
    replacements = (
        '"constant"',
        f"{record}.order_id",
        f"{record}.event_id",
        f"tostring({record}.amount)",
        f"tostring({record}.offset)",
        "new_id()",
    )
    for key in keys:
        yield from (Edit(key, replacement) for replacement in replacements)


def change_comparison(syntax: Syntax) -> Iterator[Edit]:
    for index, token in enumerate(syntax.tokens):
        for other in _OTHER_COMPARISONS.get(token.text, ()):
            yield Edit(range(index, index + 1), other)


def negate_condition(syntax: Syntax) -> Iterator[Edit]:
    for condition in syntax.conditions:
        words = syntax.words(condition)
        # To negate a lone == or ~= would only repeat a mutant of change_comparison.
        if {"and", "or", "not"}.intersection(words) or {"==", "~="}.isdisjoint(words):
            yield Edit(condition, f"not ({syntax.text(condition)})")


def change_status(syntax: Syntax) -> Iterator[Edit]:
    """Changes a status, which is a string in capitals, or the kind of error that is caught."""
    statuses = sorted({text for _, text in _strings(syntax) if _STATUS.fullmatch(text)})
    for span, text in _strings(syntax):
        before = syntax.words(range(max(span.start - 2, 0), span.start))
        if text in statuses:
            yield from (Edit(span, f'"{other}"') for other in [*statuses, "OTHER"])
        elif before in (["kind", "=="], ["kind", "~="]):
            yield from (Edit(span, f'"{other}"') for other in _OTHER_ERROR_KINDS)


def _duration_literal(microseconds: int) -> str:
    unit = next(unit for unit, size in _MICROSECONDS.items() if microseconds % size == 0)
    return f'"{microseconds // _MICROSECONDS[unit]}{unit}"'


def change_duration(syntax: Syntax) -> Iterator[Edit]:
    for span, text in _strings(syntax):
        if _DURATION.fullmatch(text):
            parts = _DURATION_PART.findall(text)
            length = round(sum(float(number) * _MICROSECONDS[unit] for number, unit in parts))
            shorter = max(length // _DURATION_FACTOR, _MICROSECONDS["ms"])
            longer = min(length * _DURATION_FACTOR, _LONGEST_DURATION)
            yield Edit(span, _duration_literal(shorter))
            yield Edit(span, _duration_literal(longer))


def swallow_error(syntax: Syntax) -> Iterator[Edit]:
    for call in _calls_with_effects(syntax):
        if syntax.text(call.function) == "pcall":
            continue
        text = syntax.text(call.span)
        if call.span in syntax.statements:
            yield Edit(call.span, f"pcall(function() {text} end)")
        else:
            # The expression keeps the call's first result, and is nil after an error.
            caught = f"pcall(function() return {text} end)"
            result = "function(ok, value) if ok then return value end end"
            yield Edit(call.span, f"(({result})({caught}))")
    last_statements = [block[-1] for block in syntax.blocks if block]
    for call in syntax.calls:
        if syntax.text(call.function) == "error" and call.span in syntax.statements:
            yield Edit(call.span, "return" if call.span in last_statements else "do return end")


def drop_argument(syntax: Syntax) -> Iterator[Edit]:
    """Drops an optional argument, a table's field, or the transaction that a statement is in."""
    for call, signature in _server_calls(syntax):
        if signature.optional_from is not None:
            for index in range(signature.optional_from, len(call.arguments)):
                yield _without_item(call.arguments, index)
        if signature.key is not None and syntax.words(call.function)[0] in _transactions(syntax):
            yield Edit(call.function, _function_name(syntax, call.function))
    for fields in syntax.tables:
        yield from (_without_item(fields, index) for index in range(len(fields)))


OPERATORS: dict[str, Callable[[Syntax], Iterator[Edit]]] = {
    "drop-statement": drop_statement,
    "drop-call": drop_call,
    "swap-calls": swap_calls,
    "change-key": change_key,
    "change-comparison": change_comparison,
    "negate-condition": negate_condition,
    "change-status": change_status,
    "change-duration": change_duration,
    "swallow-error": swallow_error,
    "drop-argument": drop_argument,
}
