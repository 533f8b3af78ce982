"""Splits Lua source into tokens, leaving out comments and white space."""

import re
from dataclasses import dataclass

from . import MutationError

_KEYWORD = re.compile(
    "and|break|do|else|elseif|end|false|for|function|goto|if|in|local|nil|not|or"
    "|repeat|return|then|true|until|while"
)

_TOKEN = re.compile(
    r"""
      (?P<space>   \s+ )
    | (?P<comment> --\[(?P<comment_level>=*)\[ .*? \](?P=comment_level)\] | --[^\n]* )
    | (?P<string>  \[(?P<string_level>=*)\[ .*? \](?P=string_level)\]
                 | "(?:\\z\s*|\\.|[^"\\\n])*" | '(?:\\z\s*|\\.|[^'\\\n])*' )
    | (?P<number>  0[xX][0-9a-fA-F.]+(?:[pP][-+]?\d+)? | (?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)? )
    | (?P<name>    [A-Za-z_]\w* )
    | (?P<symbol>  \.\.\.? | [=~<>]= | << | >> | // | :: | [-+*/%^\#&~|<>=(){}\[\];:,.] )
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)


@dataclass(frozen=True)
class Token:
    """One token. Its kind is keyword, name, string, number or symbol."""

    kind: str
    text: str
    offset: int
    line: int


def tokenize(source: str) -> list[Token]:
    tokens = []
    offset, line = 0, 1
    while offset < len(source):
        match = _TOKEN.match(source, offset)
        if match is None:
            raise MutationError(f"line {line}: unexpected character {source[offset]!r}")
        text = match.group()
        kind = "keyword" if _KEYWORD.fullmatch(text) else str(match.lastgroup)
        if kind not in ("space", "comment"):
            tokens.append(Token(kind=kind, text=text, offset=offset, line=line))
        offset = match.end()
        line += text.count("\n")
    return tokens


def token_texts(source: str) -> tuple[str, ...]:
    """Two sources that differ only in layout and comments give the same result."""
    return tuple(token.text for token in tokenize(source))
