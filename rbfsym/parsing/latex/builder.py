"""Construction of SymPy objects from syntax trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import override

import sympy as sp

from rbfsym.parsing.latex import calculus
from rbfsym.parsing.latex.arithmetic import (
    create_power,
    multiply_factors,
)
from rbfsym.parsing.latex.arrays import build_array, build_cases
from rbfsym.parsing.latex.delimiters import build_delimited, build_subscript
from rbfsym.parsing.latex.errors import LatexParseError
from rbfsym.parsing.latex.functions import build_binder, build_call, build_function
from rbfsym.parsing.latex.inference import Inference, InferenceUpdated
from rbfsym.parsing.latex.notation import (
    Notation,
    is_variable,
)
from rbfsym.parsing.latex.operands import OperandBuilder, get_value_rank
from rbfsym.parsing.latex.operations import build_operator, build_power, build_product, build_sum
from rbfsym.parsing.latex.syntax import Kind, Node
from rbfsym.parsing.latex.variables import Usage

MAX_INFERENCE_STEPS = 400


@dataclass(frozen=True)
class Reading:
    """A formula's SymPy object, and what it mentions."""

    value: sp.Expr
    usage: Usage


def build_readings(
    groups: Sequence[Sequence[Node]], notation: Notation, *, keep_floats: bool = False
) -> list[list[Reading]]:
    """Build trees with common symbols; the trees of one group get the same shape."""
    inference, trees = Inference(), [tree for group in groups for tree in group]
    for _ in range(MAX_INFERENCE_STEPS):
        builder = _Builder(notation, inference, trees, keep_floats)
        try:
            readings = [builder.build_group(group) for group in groups]
            for size, highest_entry in builder.variables.highest_entries.items():
                inference.try_unify(size, sp.Integer(highest_entry))
        except InferenceUpdated:
            continue
        except LatexParseError:
            raise
        except (TypeError, ValueError, IndexError, RecursionError, NotImplementedError) as error:
            reason = f"SymPy rejects the formula: {str(error).strip():.120}"
            raise LatexParseError(reason, trees[0].position) from error
        return readings
    raise LatexParseError(
        f"the formula needs more than {MAX_INFERENCE_STEPS} steps of shape inference",
        trees[0].position,
    )


class _Builder(OperandBuilder):
    """Dispatches each kind of node to the function that builds it."""

    def __init__(
        self, notation: Notation, inference: Inference, trees: list[Node], keep_floats: bool
    ) -> None:
        self.keep_floats = keep_floats
        super().__init__(notation, inference, trees)

    def build_group(self, trees: Sequence[Node]) -> list[Reading]:
        values, usages = [], []
        for tree in trees:
            self.variables.usage = Usage()
            values.append(self.build_node(tree))
            usages.append(self.variables.usage)
        values = self.conform_shapes(trees, values, allow_transpose=True)
        return [Reading(*pair) for pair in zip(values, usages, strict=True)]

    @override
    def build_node(self, node: Node) -> sp.Expr:
        if is_variable(node):
            return self.variables.build_variable(node)
        match node.kind:
            case Kind.NUMBER:
                return self.build_number(node)
            case Kind.AMBIGUITY:
                self.variables.add_ambiguity(node.text, node.position)
                return self.build_node(node[0])
            case Kind.NEGATION:
                return multiply_factors(
                    [sp.S.NegativeOne, self.build_node(node[0])], self.inference, node.position
                )
            case Kind.SUM:
                return build_sum(self, node)
            case Kind.PRODUCT:
                return build_product(self, node)
            case Kind.OPERATOR:
                return build_operator(self, node)
            case Kind.FRACTION:
                numerator, denominator = self.build_node(node[0]), self.build_scalar(node[1])
                return multiply_factors([1 / denominator, numerator], self.inference, node.position)
            case Kind.ROOT:
                if (radicand := self.build_node(node[0])).is_Matrix:
                    return self.variables.build_opaque(node, get_value_rank(radicand))
                degree = self.build_scalar(node[1]) if node[1] else sp.Integer(2)
                if degree.is_odd and radicand.is_negative:
                    return -create_power(-radicand, 1 / degree, node.position)
                return create_power(radicand, 1 / degree, node.position)
            case Kind.FACTORIAL:
                return sp.factorial(self.build_bounded(node[0]))
            case Kind.SUPERSCRIPT:
                return build_power(self, node)
            case Kind.SUBSCRIPT:
                return build_subscript(self, node)
            case Kind.GROUP:
                return build_delimited(self, node)
            case Kind.FUNCTION:
                return build_function(self, node)
            case Kind.CALL:
                return build_call(self, node)
            case Kind.BINDER:
                return build_binder(self, node)
            case Kind.INTEGRAL:
                return calculus.build_integral(self, node)
            case Kind.DERIVATIVE | Kind.NABLA:
                was_differentiating, self.is_differentiating = self.is_differentiating, True
                build = (
                    calculus.build_gradient
                    if node.kind == Kind.NABLA
                    else calculus.build_derivative
                )
                value = build(self, node)
                self.is_differentiating = was_differentiating
                return value
            case Kind.MATRIX:
                matrix = build_array(self, node, [row.children for row in node.children])
                return sp.Determinant(matrix) if node.text == "vmatrix" else matrix
            case Kind.CASES:
                return build_cases(self, node)
        return self.variables.build_opaque(node)

    def build_number(self, node: Node) -> sp.Expr:
        text = node.text.removesuffix("...")
        if len(text) > 1000 or len(text.lower().partition("e")[2].lstrip("+-")) > 3:
            raise LatexParseError(
                "a number has over 1000 digits or an exponent over 999", node.position
            )
        return sp.Float(text) if self.keep_floats and not text.isdecimal() else sp.Rational(text)
