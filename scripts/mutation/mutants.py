"""Reads a handler and applies the operators to it, giving distinct mutants with stable ids."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from . import MutationError
from .operators import OPERATORS, Edit
from .syntax import Syntax
from .tokens import token_texts, tokenize

_FIRST_LINE = re.compile(r"-- charge: (gateway|database)(?:; longest fault: (\w+))?\s*")


@dataclass(frozen=True)
class Mutant:
    id: str
    line: int
    change: str
    source: str


@dataclass(frozen=True)
class Handler:
    path: Path
    charge: str
    mutants: list[Mutant]
    # For a handler that is safe only while the gateway remembers its key.
    longest_fault: str | None = None


def read_handler(path: Path) -> Handler:
    try:
        source = path.read_text(encoding="utf-8")
        first_line = _FIRST_LINE.fullmatch(source.partition("\n")[0])
        if first_line is None:
            raise MutationError(
                'the first line must be "-- charge: gateway" or "-- charge: database"'
            )
        return Handler(path, first_line[1], mutants_of(source), first_line[2])
    except (MutationError, UnicodeDecodeError) as error:
        raise MutationError(f"{path}: {error}") from error


def mutants_of(source: str) -> list[Mutant]:
    """No two of the mutants have the same tokens, and none has the tokens of the original."""
    syntax = Syntax(source)
    seen = {token_texts(source)}
    uses: Counter[str] = Counter()
    mutants = []
    for name, operator in OPERATORS.items():
        for edit in sorted(operator(syntax), key=lambda edit: edit.span.start):
            start, end = syntax.offsets(edit.span)
            mutated = source[:start] + edit.replacement + source[end:]
            tokens = token_texts(mutated)
            if tokens in seen:
                continue
            seen.add(tokens)
            stem = f"{name}-{_digest(syntax, edit)}"
            uses[stem] += 1
            mutants.append(
                Mutant(
                    id=stem if uses[stem] == 1 else f"{stem}-{uses[stem]}",
                    line=syntax.tokens[edit.span.start].line,
                    change=_describe(source[start:end], edit.replacement),
                    source=mutated,
                )
            )
    return sorted(mutants, key=lambda mutant: mutant.line)


def _digest(syntax: Syntax, edit: Edit) -> str:
    """Hashes the edit and the statement around it, so that an id survives changes elsewhere."""
    around = [statement for statement in syntax.statements if edit.span.start in statement]
    statement = min(around, key=len)
    nested = [other.start for other in syntax.statements if other.start in statement[1:]]
    head = range(statement.start, min(nested, default=statement.stop))
    parts = (
        syntax.words(range(head.start, edit.span.start)),
        syntax.words(edit.span),
        syntax.words(range(edit.span.stop, head.stop)),
        token_texts(edit.replacement),
    )
    text = "\n".join(" ".join(part) for part in parts)
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _describe(before: str, after: str) -> str:
    if not after:
        return f"remove `{_on_one_line(before)}`"
    return f"`{_on_one_line(before)}` becomes `{_on_one_line(after)}`"


def _on_one_line(source: str) -> str:
    """Leaves out comments, and shortens all white space between tokens to one space."""
    text, end = "", 0
    for token in tokenize(source):
        text += (" " if token.offset > end else "") + token.text
        end = token.offset + len(token.text)
    return text
