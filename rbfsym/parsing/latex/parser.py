"""A recursive-descent parser from normalized tokens to a syntax tree."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rbfsym.parsing.latex import vocabulary
from rbfsym.parsing.latex.cursor import BARS, TERMINATORS, TokenCursor, get_word
from rbfsym.parsing.latex.decorations import apply_font, attach_prime, attach_scripts
from rbfsym.parsing.latex.errors import LatexParseError
from rbfsym.parsing.latex.leibniz import build_fraction, split_differential
from rbfsym.parsing.latex.syntax import EMPTY, Kind, Node
from rbfsym.parsing.latex.tokens import Token, split_tokens

_CONDITION_WORDS = re.compile(r"\\text\{[\s,]*(if|for|when)?\s*\}|[,.;]|\\quad")
_DIGITS = re.compile(r"[0-9]+")


def parse_tokens(tokens: Sequence[Token], *, is_plain: bool = False, position: int = 0) -> Node:
    """Parse an expression, a chain of relations or a list; `position` locates empty input."""
    return _Parser(tokens, is_plain, position, 0).parse_all()


class _Parser(TokenCursor):
    """One method for each rule of the grammar."""

    def parse_all(self) -> Node:
        node = self.parse_list()
        if self.peek_text():
            raise self.create_error("an operator")
        return node

    def parse_segment(self, tokens: Sequence[Token]) -> Node:
        return _Parser(tokens, self.is_plain, self.position, self.depth).parse_all()

    def parse_list(self) -> Node:
        items, separators = [self.parse_relation()], ""
        while self.peek_text() in vocabulary.SEPARATORS and self.peek_text() != self.open_bar:
            separator = self.take_text()
            separators += {r"\mid": "|", r"\|": "‖", r"\parallel": "‖"}.get(separator, separator)
            self.accept_token(r"\quad")
            items.append(self.parse_relation())
        return (
            Node(Kind.LIST, separators, tuple(items), items[0].position) if separators else items[0]
        )

    def parse_relation(self) -> Node:
        operands, signs = [self.parse_sum()], list[str]()
        while self.peek_text() in vocabulary.RELATIONS:
            signs.append(self.take_text())
            operands.append(self.parse_sum())
        if not signs:
            return operands[0]
        return Node(Kind.RELATION, " ".join(signs), tuple(operands), operands[0].position)

    def parse_sum(self) -> Node:
        position = self.position
        is_alone = self.peek_text(1) in (*vocabulary.CLOSING, ",", "")
        if self.peek_text() in vocabulary.MARKS and is_alone:
            return Node(Kind.MARK, self.take_text(), (), position)
        terms = [self.parse_signed_term()]
        while self.peek_text() in vocabulary.ADDITIONS:
            terms.append(self.parse_signed_term())
        return Node(Kind.SUM, "", tuple(terms), position) if len(terms) > 1 else terms[0]

    def parse_signed_term(self) -> Node:
        position, signs = self.position, list[str]()
        while self.peek_text() in vocabulary.ADDITIONS and len(signs) < 2:
            signs.append(self.take_text())
        term = self.parse_term()
        for sign in reversed(signs):
            if sign != "+":
                kind = Kind.NEGATION if sign == "-" else Kind.OPERATOR
                term = Node(kind, "" if sign == "-" else sign, (term,), position)
        return term

    def parse_term(self) -> Node:
        node, initial_depth = self.parse_product(), self.depth
        while self.peek_text() in vocabulary.MULTIPLICATIONS:
            self.increase_depth(0.25)
            position, operator = self.position, self.take_text()
            while self.accept_token(operator) and operator != "/" and not self.is_plain:
                pass  # An operator is repeated after a line break.
            is_negative = self.accept_token("-")
            right = self.parse_product()
            operand = Node(Kind.NEGATION, "", (right,), position) if is_negative else right
            if operator != "/":
                node = Node(Kind.OPERATOR, operator, (node, operand), node.position)
                continue
            node = build_fraction(node, operand, node.position)
            if right.kind == Kind.PRODUCT and node.kind == Kind.FRACTION:
                reason = "`a/bc` may mean a/(bc) or (a/b)c: add parentheses"
                node = Node(Kind.AMBIGUITY, reason, (node,), position)
        self.depth = initial_depth
        return node

    def parse_product(self, *, is_argument: bool = False) -> Node:
        factors = [self.parse_factor()]
        while self.is_at_factor() and not (is_argument and self.is_at_operator()):
            factors.append(self.parse_factor())
            if factors[-1].base.kind == Kind.NUMBER and factors[-2].kind == Kind.NUMBER:
                raise LatexParseError(
                    "an operator is missing between numbers", factors[-1].position
                )
        if len(factors) == 1:
            return factors[0]
        return Node(Kind.PRODUCT, "", tuple(factors), factors[0].position)

    def parse_factor(self) -> Node:
        initial_depth = self.depth
        self.increase_depth(1)
        node = self.parse_primary()
        while True:
            position = node.position
            is_bar = self.peek_text() in ("|", r"\rvert") and self.peek_text(1) == "_"
            if is_bar and not self.open_bar:
                self.take_text()
                node = Node(Kind.OPERATOR, "evaluated", (node, *self.parse_scripts()), position)
            elif self.accept_token("!"):
                if self.peek_text() == "!":
                    raise LatexParseError("the double factorial is not supported", self.position)
                node = Node(Kind.FACTORIAL, "", (node,), position)
            elif self.accept_token(r"\%", "%"):
                node = Node(Kind.OPERATOR, "%", (node,), position)
            elif self.accept_token("'"):
                node = attach_prime(node)
            elif self.peek_text() in ("_", "^"):
                node = attach_scripts(node, *self.parse_scripts())
            else:
                self.depth = initial_depth
                return node
            self.increase_depth(1)

    def parse_scripts(self) -> tuple[Node, Node]:
        scripts = {"_": EMPTY, "^": EMPTY}
        while self.peek_text() in scripts:
            if scripts[self.peek_text()]:
                raise LatexParseError(f"double `{self.peek_text()}`: add braces", self.position)
            marker, position = self.take_text(), self.position
            if self.is_plain and marker == "^" and self.peek_text() != "{":
                is_negative = not self.accept_token("+") and self.accept_token("-")
                exponent = self.parse_factor()
                scripts[marker] = (
                    Node(Kind.NEGATION, "", (exponent,), position) if is_negative else exponent
                )
            else:
                scripts[marker] = self.parse_argument()
        return scripts["_"], scripts["^"]

    def parse_argument(self) -> Node:
        """Parse a braced group or one token, as TeX reads a macro argument."""
        text, position = self.peek_text(), self.position
        if text in vocabulary.MARKS:
            return Node(Kind.MARK, self.take_text(), (), position)
        if _DIGITS.fullmatch(text):
            return Node(Kind.NUMBER, self.take_text(), (), position)
        if text == "{":
            return self.parse_group()[0]
        if get_word(text) in (*vocabulary.BINDERS, *vocabulary.FUNCTIONS):
            return Node(Kind.NAME, get_word(self.take_text()), (), position)
        self.increase_depth(1)
        node = self.parse_primary()
        self.depth -= 1
        return node

    def parse_group(self) -> Node:
        position, opening = self.position, self.take_text()
        state = self.open_bar, self.integral_depth
        closing = vocabulary.DELIMITERS.get(opening, opening)
        self.open_bar = closing if opening in BARS or opening == r"\lvert" else ""
        self.integral_depth = 0
        self.increase_depth(0.5)
        is_word = opening == "{" and self.peek_text(1) == "}" and get_word(self.peek_text())
        if opening == "{" and self.peek_text() == "}":
            content = EMPTY
        elif is_word in (*vocabulary.BINDERS, *vocabulary.FUNCTIONS):
            content = self.parse_argument()
        else:
            content = self.parse_list()
        if opening == "{" and self.peek_text() in (r"\over", r"\choose"):
            raise self.create_error(r"\frac or \binom")
        is_interval = (
            content.kind == Kind.LIST and opening in "([" and self.peek_text() in (")", "]")
        )
        if is_interval and self.peek_text() != closing:
            opening += self.take_text()
        elif not self.accept_token(closing):
            raise self.create_error(f"`{closing}`")
        self.open_bar, self.integral_depth = state
        self.depth -= 0.5
        return Node(Kind.GROUP, BARS.get(opening, opening), (content,), position)

    def parse_number(self) -> Node:
        position, digits = self.position, self.take_text()
        while not self.is_plain:
            is_decimal_point = self.peek_text() == "." and _DIGITS.fullmatch(self.peek_text(1))
            if not (
                _DIGITS.fullmatch(self.peek_text()) or (is_decimal_point and "." not in digits)
            ):
                break
            digits += self.take_text()
        if "." in digits and self.accept_token(r"\dots"):
            digits += "..."
        return Node(Kind.NUMBER, digits, (), position)

    def parse_primary(self) -> Node:
        self.unwrap_operator_word()
        text, position = self.peek_text(), self.position
        if re.match(r"\.?[0-9]", text + self.peek_text(1)):
            return self.parse_number()
        if text == "|" == self.peek_text(1) and not self.is_plain:
            self.merge_double_bars()
        if text in vocabulary.OPENING or text in BARS:
            group = self.parse_group()
            is_transparent = text == "{" and group[0].kind not in (Kind.SUM, Kind.NEGATION)
            if text == "{" and not is_transparent and not self.is_plain:
                return self.resolve_invisible_group(group)
            return group[0] if is_transparent and group[0] else group
        if text[:1].isalpha():
            return self.parse_identifier()
        if text.startswith(r"\begin{"):
            return self.parse_environment()
        if text in TERMINATORS or not get_word(text):
            raise self.create_error("an operand")
        return self.parse_command(self.take_text(), position)

    def resolve_invisible_group(self, group: Node) -> Node:
        """Flag braces around a sum beside a factor: they group in the source but not in print."""
        start = next(i for i, token in enumerate(self.tokens) if token.position >= group.position)
        is_first = start == 0 or self.tokens[start - 1].text in (
            "+",
            "(",
            "{",
            *vocabulary.RELATIONS,
        )
        if is_first and not self.is_at_factor() and self.peek_text() not in ("^", "/"):
            return group
        reason = "braces around a sum are invisible in print: use parentheses"
        return Node(Kind.AMBIGUITY, reason, (group,), group.position)

    def parse_identifier(self) -> Node:
        position = self.position
        for word in () if self.is_plain else ("tr", "exp", "log", "ln", "sin", "cos", "det"):
            if all(self.peek_text(index) == letter for index, letter in enumerate(word)):
                following = self.peek_text(len(word))
                if following in ("(", r"\mathbf") or following.isupper():
                    self.index += len(word)
                    return self.parse_function(word, position)
        return Node(Kind.NAME, self.take_text(), (), position)

    def parse_command(self, text: str, position: int) -> Node:
        word = get_word(text)
        if word == "arg" and get_word(self.peek_text()) in ("max", "min"):
            word += get_word(self.take_text())
        if word.replace(" ", "") in vocabulary.BINDERS:
            return self.parse_binder(word.replace(" ", ""), position)
        if word in vocabulary.FUNCTIONS:
            return self.parse_function(word, position)
        if text in vocabulary.INTEGRALS:
            return self.parse_integral(word, position)
        if text in vocabulary.FONT_SUFFIXES or text == r"\mathbf":
            if self.peek_text(1) == r"\nabla" and self.peek_text(2) == "}":
                self.index += 3
                return self.parse_command(r"\nabla", position)
            return apply_font(text, self.parse_argument())
        if text.startswith(r"\text{") and not re.fullmatch(r"[^\W\d][\w-]*\.?", word):
            words = Node(Kind.NAME, "\\" + word, (), position)
            return Node(Kind.AMBIGUITY, f"the words `{word}` are not a formula", (words,), position)
        if text.startswith(r"\text{") or word in vocabulary.LETTERS | vocabulary.OPERATOR_NAMES:
            return Node(Kind.NAME, word, (), position)
        match word:
            case "infty" | "emptyset" | "partial":
                return Node(Kind.NAME, text, (), position)
            case "dots":
                return Node(Kind.DOTS, "", (), position)
            case "mathnormal":
                self.unwrap_operator_word()
                return self.parse_primary() if self.is_at_operator() else self.parse_argument()
            case "underbrace" | "overbrace":
                content = self.parse_argument()
                if self.accept_token("_", "^"):
                    self.skip_argument()
                return Node(Kind.GROUP, "{", (content,), position)
            case "frac":
                fraction = build_fraction(self.parse_argument(), self.parse_argument(), position)
                if fraction.kind == Kind.DERIVATIVE and not fraction[0]:
                    return replace(
                        fraction, children=(self.parse_operand(), *fraction.children[1:])
                    )
                return fraction
            case "binom":
                return Node(
                    Kind.OPERATOR, text, (self.parse_argument(), self.parse_argument()), position
                )
            case "sqrt":
                degree = self.parse_group()[0] if self.peek_text() == "[" else EMPTY
                return Node(Kind.ROOT, "", (self.parse_argument(), degree), position)
            case "nabla":
                scripts = self.parse_scripts()
                return Node(Kind.NABLA, "", (self.parse_operand(), *scripts), position)
        raise LatexParseError(rf"unknown command {text}: define it with \newcommand", position)

    def parse_operand(self) -> Node:
        """Parse what a derivative applies to: the product that follows it."""
        operand = self.parse_product()
        is_delimited = operand.kind == Kind.PRODUCT and operand[0].kind == Kind.GROUP
        if is_delimited or self.peek_text() in (r"\cdot", r"\times"):
            reason = "the derivative may apply to one factor or to the product: add parentheses"
            return Node(Kind.AMBIGUITY, reason, (operand,), operand.position)
        return operand

    def parse_function(self, name: str, position: int) -> Node:
        subscript, superscript = self.parse_scripts()
        if self.peek_text() in ("(", "[", r"\{", "{"):
            argument = self.parse_group()
            is_matrix_power = name in ("tr", "Tr", "trace", "det", "log", "ln")
            node = Node(Kind.FUNCTION, name, (argument, subscript, superscript), position)
            if is_matrix_power and self.peek_text() == "^" and not self.is_plain:
                reason = f"the power after `{name}(...)` may apply to the argument or to the result"
                return Node(Kind.AMBIGUITY, reason, (node,), position)
            return node
        is_negative = self.accept_token("-")
        argument = self.parse_product(is_argument=True)
        is_linear = name in ("tr", "Tr", "trace")
        if argument.kind == Kind.PRODUCT and not is_linear:
            argument = Node(Kind.PRODUCT, name, argument.children, argument.position)
        if is_negative:
            argument = Node(Kind.NEGATION, "", (argument,), position)
        node = Node(Kind.FUNCTION, name, (argument, subscript, superscript), position)
        if self.peek_text() == "/" and argument.kind != Kind.GROUP and not is_linear:
            reason = f"`{name} a/b` may divide the argument or the result: add parentheses"
            return Node(Kind.AMBIGUITY, reason, (node,), position)
        return node

    def parse_binder(self, name: str, position: int) -> Node:
        subscript, superscript = self.parse_scripts()
        if not subscript and name in ("max", "min") and self.peek_text() in ("(", r"\{", "["):
            body = self.parse_group()
        else:
            body = self.parse_signed_term()
        return Node(Kind.BINDER, name, (body, subscript, superscript), position)

    def parse_integral(self, name: str, position: int) -> Node:
        subscript, superscript = self.parse_scripts()
        self.integral_depth += 1
        one = Node(Kind.NUMBER, "1", (), position)
        if self.is_at_differential():
            integrand, variable = one, self.parse_differential()
            if self.is_at_factor():
                integrand = self.parse_term()
        else:
            start, integrand = self.index, self.parse_sum()
            if self.is_at_differential():
                variable = self.parse_differential()
            elif integrand.kind == Kind.SUM:
                self.index = start
                integrand, variable = split_differential(self.parse_signed_term())
            else:
                integrand, variable = split_differential(integrand)
        self.integral_depth -= 1
        node = Node(Kind.INTEGRAL, name, (integrand, subscript, superscript, variable), position)
        while not self.integral_depth and self.is_at_differential():
            node = Node(
                Kind.INTEGRAL, name, (node, EMPTY, EMPTY, self.parse_differential()), position
            )
        return node

    def parse_differential(self) -> Node:
        self.take_text()
        self.parse_scripts()
        return self.parse_factor()

    def parse_environment(self) -> Node:
        position, start = self.position, self.index
        name = self.peek_text()[len(r"\begin{") : -1]
        self.skip_argument()
        if self.peek_text(-1) != rf"\end{{{name}}}":
            raise LatexParseError(f"the environment `{name}` is never closed", position)
        lines, _ = split_tokens(self.tokens[start + 1 : self.index - 1], [r"\\"])
        rows = [split_tokens(line, ["&"])[0] for line in lines if line]
        if name in ("cases", "dcases") and rows:
            children = [node for row in rows for node in self.parse_case(row)]
            return Node(Kind.CASES, "", tuple(children), position)
        if name not in vocabulary.MATRIX_ENVIRONMENTS or not rows:
            raise LatexParseError(f"the environment `{name}` is not supported here", position)
        cells = [[self.parse_segment(cell) if cell else EMPTY for cell in row] for row in rows]
        row_nodes = (Node(Kind.LIST, ",", tuple(row), position) for row in cells)
        return Node(Kind.MATRIX, name, tuple(row_nodes), position)

    def parse_case(self, cells: list[list[Token]]) -> tuple[Node, Node]:
        value, condition = cells[0], [token for cell in cells[1:] for token in cell]
        for tokens in (value, condition):
            for end in (0, -1):
                while tokens and _CONDITION_WORDS.fullmatch(tokens[end].text):
                    del tokens[end]
        if len(condition) == 1 and re.search("otherwise|else", condition[0].text):
            return self.parse_segment(value), EMPTY
        unknown = Node(Kind.DOTS, "", (), self.position)
        return self.parse_segment(value), self.parse_segment(condition) if condition else unknown
