"""Division of formulas into statements: chains of relations such as a = b ≤ c."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rbfsym.parsing.latex import vocabulary
from rbfsym.parsing.latex.cursor import get_word
from rbfsym.parsing.latex.errors import LatexParseError, MacroExpansionError
from rbfsym.parsing.latex.macros import expand_macros, extract_macros
from rbfsym.parsing.latex.parser import parse_tokens
from rbfsym.parsing.latex.syntax import EMPTY, Node
from rbfsym.parsing.latex.tokens import (
    Token,
    compute_depth_change,
    find_group_end,
    join_tokens,
    normalize_tokens,
    split_tokens,
    tokenize_latex,
)
from rbfsym.textbook.manuscript.scanner import Formula
from rbfsym.textbook.manuscript.sources import Span

_LAYOUT = re.compile(
    r"\\(begin|end)\{(aligned|alignedat|split|gathered|align|eqnarray|equation|gather|multline)\}"
)
_CONNECTIVES = vocabulary.split_words(
    "and or where with if for when then so thus hence since because by iff otherwise as at "
    "s.t. s.t i.e. e.g. subject such given using from all each"
)
_LOGIC = frozenset(
    [r"\implies", r"\iff", r"\forall", r"\exists", r"\land", r"\wedge", r"\lor", r"\therefore"]
)
_OPERATORS = vocabulary.ADDITIONS | vocabulary.MULTIPLICATIONS
_SPACING = ("&", r"\quad")


@dataclass(eq=False)
class Side:
    """One operand of a chain; `tree` is empty if `error` says why it can't be parsed."""

    tokens: list[Token]
    formula: Formula
    position: int
    doubt: str = ""

    @cached_property
    def _result(self) -> Node | LatexParseError:
        try:
            return parse_tokens(self.tokens, position=self.position)
        except LatexParseError as error:
            return error

    @property
    def tree(self) -> Node:
        """The syntax tree."""
        return self._result if isinstance(self._result, Node) else EMPTY

    @property
    def error(self) -> LatexParseError | None:
        """The syntax error, if any."""
        return None if isinstance(self._result, Node) else self._result

    @property
    def span(self) -> Span:
        """The text from the first token to the last."""
        positions = [token.position for token in self.tokens]
        return Span(self.formula.source, min(positions), max(positions) + 1)

    @property
    def latex(self) -> str:
        """The LaTeX with macros expanded and layout removed."""
        texts = [token.text for token in self.tokens]
        return "".join(
            text + " " * (text[1:].isalpha() and following[:1].isalpha())
            for text, following in zip(texts, [*texts[1:], ""], strict=False)
        )


@dataclass(eq=False)
class Statement:
    """A chain of relations, in which `signs[k]` joins `sides[k]` and `sides[k + 1]`.

    `connective` is the text that introduces it inside its formula, such as "where" or ⇒.
    `subjects` are the operands listed before it, as x in "x, y > 0".
    """

    formula: Formula
    sides: list[Side]
    signs: list[Token]
    connective: str = ""
    subjects: list[Side] = field(default_factory=list)
    is_enumeration: bool = False
    is_continuation: bool = False


def tokenize_formula(formula: Formula) -> list[Token]:
    """Return a formula's normalized tokens; a recursive macro raises ValueError."""
    if formula.error:
        raise LatexParseError(formula.error, formula.start)
    tokens = tokenize_latex(extract_macros(formula.text)[1], formula.start)
    try:
        return normalize_tokens(expand_macros(tokens, formula.macros))
    except MacroExpansionError as error:
        raise ValueError(
            f"{formula.source.locate_offset(error.position)}: {error.reason}"
        ) from None


def _split_rows(tokens: list[Token]) -> list[list[Token]]:
    """Split at the line breaks outside matrices, and drop the environments that only align."""
    tokens = [token for token in tokens if not _LAYOUT.fullmatch(token.text)]
    while tokens and tokens[-1].text in (".", ",", "?"):
        tokens.pop()
    if join_tokens(tokens[:2]) == r"\mathnormal{" and find_group_end(tokens, 1) == len(tokens) - 1:
        return _split_rows(tokens[2:-1])  # A boxed equation.
    if tokens and (tokens[0].text, tokens[-1].text) == (r"\begin{array}", r"\end{array}"):
        tokens = tokens[1:-1]
    rows: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += token.text.startswith(r"\begin{") - token.text.startswith(r"\end{")
        if token.text == r"\\" and depth <= 0:
            rows.append([])
        else:
            rows[-1].append(token)
    return [row for row in rows if _strip_spacing(row)]


def _strip_spacing(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if token.text not in _SPACING]


def _has_relation(tokens: Sequence[Token]) -> bool:
    return bool(split_tokens(tokens, vocabulary.RELATIONS)[1])


def _is_unfinished(tokens: Sequence[Token]) -> bool:
    """Return whether the tokens end in an operator that is not a script, as in `x^+`."""
    *_, before, last = "", "", *(token.text for token in tokens[-2:])
    return last in _OPERATORS | vocabulary.RELATIONS and before not in ("^", "_")


def _join_broken_rows(rows: list[list[Token]]) -> Iterator[tuple[list[Token], str]]:
    """Yield rows joined where an expression spans a line break, each with a doubt or ""."""
    current: list[Token] = []
    doubt = ""
    for row in rows:
        first, content = _strip_spacing(row)[0].text, _strip_spacing(current)
        is_open = sum(compute_depth_change(token.text) for token in current) > 0
        is_open = is_open and not _has_relation(row)
        is_unfinished = _is_unfinished(content)
        is_new_equation = first == "-" and row[0].text == "-" and _has_relation(row)
        if current and (is_open or is_unfinished or (first in _OPERATORS and not is_new_equation)):
            if content[-1].text == first and first in _OPERATORS | vocabulary.RELATIONS:
                if first == "-":
                    doubt = "the minus sign may be repeated after the line break"
                row = row[[token.text for token in row].index(first) + 1 :]
            elif first == "-" and _has_relation(row) and _has_relation(current):
                doubt = "the line that starts with a minus sign may be a new equation"
            current += row
            continue
        is_orphan = not _has_relation(row) and not get_word(first).strip().startswith(
            tuple(_CONNECTIVES)
        )
        if current:
            yield current, "the next line may continue this one" if is_orphan else doubt
        is_after_orphan = (
            current and not _has_relation(current) and first not in vocabulary.RELATIONS
        )
        current, doubt = (
            list(row),
            "this line may continue the one before" if is_after_orphan else "",
        )
    if current:
        yield current, doubt


def _is_prose(text: str) -> bool:
    if not text.startswith(r"\text{"):
        return False
    words = text[6:-1]
    is_operator = words.replace(" ", "") in (*vocabulary.BINDERS, *vocabulary.FUNCTIONS)
    return not is_operator and (words in _CONNECTIVES or not re.fullmatch(r"[\w-]+\.?", words))


def _split_clauses(row: list[Token]) -> Iterator[tuple[str, list[Token]]]:
    """Yield the clauses of a row, each with the punctuation or words before it."""
    clause: list[Token] = []
    connective, depth, environment_depth = "", 0, 0
    for index, token in enumerate(row):
        text = token.text
        following = next((t.text for t in row[index + 1 : index + 9] if t.text not in _SPACING), "")
        is_glued = (
            not clause or _is_unfinished(clause) or following in _OPERATORS | vocabulary.RELATIONS
        )
        if text in _SPACING and not environment_depth:
            is_break = not depth and not is_glued and (text != "&" or _has_relation(clause))
            if not is_break:
                continue
        else:
            is_period = text == "." and not following.isdecimal()
            is_label = _is_prose(text) and not (following in vocabulary.RELATIONS and not clause)
            is_break = not depth and (
                text in (",", ";", ":") or text in _LOGIC or is_period or is_label
            )
        if is_break:
            if clause:
                yield connective, clause
                connective, clause = "", []
            connective += " " + (get_word(text) if text.startswith(r"\text{") else text)
        else:
            depth = max(0, depth + compute_depth_change(text))
            environment_depth += text.startswith(r"\begin{") - text.startswith(r"\end{")
            clause.append(token)
    if clause or connective:
        yield connective, clause


def split_statements(
    formula: Formula, previous: Statement | None
) -> tuple[list[Statement], Statement | None]:
    """Return a formula's statements, and the one that a leading sign in the next would continue.

    A continuation is a statement of its own that shares its first side with its predecessor.
    """
    statements: list[Statement] = []
    for row, row_doubt in _join_broken_rows(_split_rows(tokenize_formula(formula))):
        row_statements: list[Statement] = []
        subjects: list[Side] = []
        for index, (connective, clause) in enumerate(_split_clauses(row)):
            segments, signs = split_tokens(clause, vocabulary.RELATIONS)
            words = re.findall(r"(?<!\\)\b[a-zA-Z][\w.]*", connective)
            if (
                row_statements
                and words
                and words[0] not in _CONNECTIVES
                and r"\quad" not in connective
                and "&" not in connective
            ):
                row_statements[-1].sides[-1].doubt = f"the words `{connective.strip()}` follow it"
            if not clause:
                continue
            positions = [clause[0].position, *(sign.position for sign in signs)]
            sides = [
                Side(tokens, formula, position, row_doubt)
                for tokens, position in zip(segments, positions, strict=True)
            ]
            if not signs and row_statements and connective.strip() == "," and not subjects:
                row_statements[-1].is_enumeration = True
            is_continuation = False
            if signs and not segments[0] and previous and not index and not words:
                sides[0], is_continuation = previous.sides[-1], True
            statement = Statement(
                formula, sides, signs, connective, is_continuation=is_continuation
            )
            if connective.strip() == "," and signs:
                statement.subjects = subjects
            subjects = [] if signs else [*subjects, sides[0]]
            statements.append(statement)
            row_statements.append(statement)
        chains = [s for s in row_statements if s.signs or len(row_statements) == 1]
        chains = [
            s
            for s in chains
            if s is chains[0]
            or r"\implies" in s.connective
            or (
                s.sides[0].tokens
                and "&" in s.connective
                and not re.search("[a-z]{2}", s.connective.replace(r"\quad", ""))
            )
        ]
        previous = chains[-1] if chains else previous
    return statements, previous
