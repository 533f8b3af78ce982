"""Finds the statements, calls, conditions and table fields of a Lua file.

The mutation operators replace runs of tokens, so this parser builds no tree. It only notes where
each part begins and ends, as a range of token indexes.
"""

from dataclasses import dataclass

from . import MutationError
from .tokens import tokenize

_END_OF_FILE = ""
_BLOCK_ENDS = {"end", "else", "elseif", "until", _END_OF_FILE}
_UNARY = {"not", "-", "#", "~"}
_COMPARISONS = {"==", "~=", "<", "<=", ">", ">="}
_ARITHMETIC = {"+", "-", "*", "/", "//", "%", "^", "&", "|", "~", "<<", ">>"}
_BINARY = _COMPARISONS | _ARITHMETIC | {"and", "or", ".."}


@dataclass(frozen=True)
class Call:
    span: range
    function: range
    arguments: list[range]


class Syntax:
    """The parts of one Lua file. A block is a list of statements."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.tokens = tokenize(source)
        self.blocks: list[list[range]] = []
        self.calls: list[Call] = []
        self.conditions: list[range] = []
        self.tables: list[list[range]] = []
        self._position = 0
        self._block()
        if self._peek() != _END_OF_FILE:
            raise self._error("the end of the file")
        self.statements = [statement for block in self.blocks for statement in block]

    def offsets(self, span: range) -> tuple[int, int]:
        last = self.tokens[span[-1]]
        return self.tokens[span.start].offset, last.offset + len(last.text)

    def text(self, span: range) -> str:
        start, end = self.offsets(span)
        return self.source[start:end]

    def words(self, span: range) -> list[str]:
        return [self.tokens[index].text for index in span]

    def _peek(self, ahead: int = 0) -> str:
        index = self._position + ahead
        return self.tokens[index].text if index < len(self.tokens) else _END_OF_FILE

    def _kind(self) -> str:
        return self.tokens[self._position].kind if self._peek() else _END_OF_FILE

    def _accept(self, *texts: str) -> bool:
        found = self._peek() in texts
        if found:
            self._position += 1
        return found

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            raise self._error(f'"{text}"')

    def _error(self, expected: str) -> MutationError:
        line = self.tokens[min(self._position, len(self.tokens) - 1)].line
        return MutationError(f"line {line}: expected {expected}")

    def _since(self, start: int) -> range:
        return range(start, self._position)

    def _name(self) -> None:
        if self._kind() != "name":
            raise self._error("a name")
        self._position += 1

    def _block(self) -> None:
        statements = []
        while self._peek() not in _BLOCK_ENDS:
            if not self._accept(";"):
                start = self._position
                self._statement()
                statements.append(self._since(start))
        self.blocks.append(statements)

    def _block_and_end(self) -> None:
        self._block()
        self._expect("end")

    def _statement(self) -> None:
        if self._accept("if"):
            self._if_branches()
        elif self._accept("while"):
            self.conditions.append(self._expression())
            self._expect("do")
            self._block_and_end()
        elif self._accept("for"):
            self._expressions()
            if not self._accept("=", "in"):
                raise self._error('"=" or "in"')
            self._expressions()
            self._expect("do")
            self._block_and_end()
        elif self._accept("repeat"):
            self._block()
            self._expect("until")
            self.conditions.append(self._expression())
        elif self._accept("do"):
            self._block_and_end()
        elif self._accept("function"):
            self._named_function()
        elif self._accept("local"):
            self._local()
        elif self._accept("return"):
            if self._peek() not in _BLOCK_ENDS | {";"}:
                self._expressions()
        elif self._accept("goto"):
            self._name()
        elif self._accept("::"):
            self._name()
            self._expect("::")
        elif not self._accept("break"):
            self._expressions()
            if self._accept("="):
                self._expressions()

    def _if_branches(self) -> None:
        while True:
            self.conditions.append(self._expression())
            self._expect("then")
            self._block()
            if not self._accept("elseif"):
                break
        if self._accept("else"):
            self._block()
        self._expect("end")

    def _local(self) -> None:
        if self._accept("function"):
            self._named_function()
            return
        while True:
            self._name()
            if self._accept("<"):
                self._name()
                self._expect(">")
            if not self._accept(","):
                break
        if self._accept("="):
            self._expressions()

    def _named_function(self) -> None:
        self._name()
        while self._accept(".", ":"):
            self._name()
        self._function_body()

    def _function_body(self) -> None:
        self._expect("(")
        while not self._accept(")"):
            if not self._accept(",", "..."):
                self._name()
        self._block_and_end()

    def _expressions(self) -> list[range]:
        expressions = [self._expression()]
        while self._accept(","):
            expressions.append(self._expression())
        return expressions

    def _expression(self) -> range:
        # Precedence does not change where an expression ends, so it is ignored.
        start = self._position
        self._operand()
        while self._accept(*_BINARY):
            self._operand()
        return self._since(start)

    def _operand(self) -> None:
        if self._accept(*_UNARY):
            self._operand()
        elif self._kind() in ("string", "number"):
            self._position += 1
        elif self._accept("function"):
            self._function_body()
        elif self._peek() == "{":
            self._table()
        elif not self._accept("nil", "true", "false", "..."):
            self._variable_or_call()

    def _variable_or_call(self) -> None:
        start = self._position
        if self._accept("("):
            self._expression()
            self._expect(")")
        else:
            self._name()
        while True:
            if self._accept(".", ":"):
                self._name()
            elif self._accept("["):
                self._expression()
                self._expect("]")
            elif self._peek() in ("(", "{") or self._kind() == "string":
                function = self._since(start)
                arguments = self._arguments()
                self.calls.append(Call(self._since(start), function, arguments))
            else:
                return

    def _arguments(self) -> list[range]:
        start = self._position
        if self._accept("("):
            arguments = [] if self._peek() == ")" else self._expressions()
            self._expect(")")
            return arguments
        self._operand()
        return [self._since(start)]

    def _table(self) -> None:
        self._expect("{")
        fields = []
        while self._peek() != "}":
            start = self._position
            if self._accept("["):
                self._expression()
                self._expect("]")
                self._expect("=")
            elif self._peek(1) == "=":
                self._position += 2
            self._expression()
            fields.append(self._since(start))
            if not self._accept(",", ";"):
                break
        self._expect("}")
        self.tables.append(fields)
