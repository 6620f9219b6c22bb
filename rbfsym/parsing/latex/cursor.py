"""A position in a token sequence, with the lookahead that the parser needs."""

from collections.abc import Sequence

from rbfsym.parsing.latex import vocabulary
from rbfsym.parsing.latex.errors import LatexParseError
from rbfsym.parsing.latex.tokens import Token, compute_depth_change

MAX_NESTING_DEPTH = 40

BARS = frozendict({"|": r"\lvert", r"\|": r"\lVert"})
TERMINATORS = frozenset({
    "", "&", ".", r"\\", r"\quad", *vocabulary.CLOSING, *vocabulary.RELATIONS,
    *vocabulary.ADDITIONS, *vocabulary.MULTIPLICATIONS, *vocabulary.SEPARATORS,
})  # fmt: skip


def get_word(text: str) -> str:
    r"""Return the word of a command or of a `\text{...}` token, or "" for any other token."""
    if text.startswith(r"\text{"):
        return text[6:-1].strip()
    return text[1:] if text.startswith("\\") else ""


class TokenCursor:
    """The state of one pass over a token sequence."""

    def __init__(
        self, tokens: Sequence[Token], is_plain: bool, position: int, depth: float
    ) -> None:
        self.tokens, self.is_plain, self.depth = list(tokens), is_plain, depth
        self.end_position = tokens[-1].position if tokens else position
        self.index = 0
        self.open_bar = ""
        self.integral_depth = 0

    @property
    def position(self) -> int:
        """The source offset of the current token, or of the last one."""
        has_token = self.index < len(self.tokens)
        return self.tokens[self.index].position if has_token else self.end_position

    def peek_text(self, offset: int = 0) -> str:
        """Return the text of the token at `offset`, or "" past the end."""
        index = self.index + offset
        return self.tokens[index].text if index < len(self.tokens) else ""

    def take_text(self) -> str:
        """Consume the current token and return its text."""
        self.index += 1
        return self.peek_text(-1)

    def accept_token(self, *texts: str) -> bool:
        """Consume the current token if it is one of `texts`, and return whether it was."""
        is_match = self.peek_text() in texts
        self.index += is_match
        return is_match

    def skip_argument(self) -> None:
        """Consume one token or one balanced group."""
        depth = compute_depth_change(self.take_text())
        while depth > 0 and self.peek_text():
            depth += compute_depth_change(self.take_text())

    def create_error(self, expected: str) -> LatexParseError:
        """Create the error for a token other than the `expected` one."""
        found = f"`{self.peek_text()}`" if self.peek_text() else "the end of the formula"
        return LatexParseError(f"expected {expected}, found {found}", self.position)

    def increase_depth(self, amount: float) -> None:
        """Add `amount` to the nesting depth, and enforce its limit."""
        self.depth += amount
        if self.depth > MAX_NESTING_DEPTH:
            raise LatexParseError(
                f"the formula is nested deeper than {MAX_NESTING_DEPTH} levels", self.position
            )

    def is_at_factor(self) -> bool:
        """Return whether the current token continues a product."""
        if self.peek_text() == "|" == self.peek_text(1) and self.open_bar != "|":
            self.merge_double_bars()
        text = self.peek_text()
        if text in BARS:
            return text != self.open_bar and self.is_bar_paired()
        return text not in TERMINATORS and not (self.integral_depth and self.is_at_differential())

    def is_at_differential(self) -> bool:
        """Return whether the current token is the d of a differential."""
        following = self.peek_text(1)
        is_letter = self.peek_text() in ("d", r"\text{d}")
        return is_letter and following not in (*TERMINATORS, "_", "(")

    def is_at_operator(self, offset: int = 0) -> bool:
        """Return whether the token at `offset` names a function, a binder or an integral."""
        word = get_word(self.peek_text(offset))
        return word in vocabulary.FUNCTIONS or word in (*vocabulary.BINDERS, "int")

    def is_bar_paired(self) -> bool:
        """Return whether an even number of this bar remains in the enclosing group."""
        bar, count, depth = self.peek_text(), 0, 0
        for token in self.tokens[self.index :]:
            depth += compute_depth_change(token.text)
            if depth < 0:
                break
            count += depth == 0 and token.text == bar
        return count % 2 == 0

    def unwrap_operator_word(self) -> None:
        r"""Remove the braces of `{\exp}`, which would hide the function from its argument."""
        if self.peek_text() == "{" and self.peek_text(2) == "}" and self.is_at_operator(1):
            self.tokens[self.index : self.index + 3] = [self.tokens[self.index + 1]]

    def merge_double_bars(self) -> None:
        """Read each remaining `||` as a norm bar."""
        index = self.index
        while index + 1 < len(self.tokens):
            if self.tokens[index].text == "|" == self.tokens[index + 1].text:
                self.tokens[index : index + 2] = [Token(r"\|", self.tokens[index].position)]
            index += 1
