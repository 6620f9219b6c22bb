"""Operands of a required shape. An undeclared name takes the rank that its context needs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import sympy as sp

from rbfsym.algebra.operators import Inner, Norm
from rbfsym.parsing.latex.arithmetic import (
    transpose_matrix,
    unify_axes,
    validate_magnitude,
)
from rbfsym.parsing.latex.errors import ShapeMismatchError
from rbfsym.parsing.latex.inference import Inference
from rbfsym.parsing.latex.notation import (
    Notation,
    get_label,
    get_name_key,
    is_variable,
)
from rbfsym.parsing.latex.syntax import Kind, Node, format_label
from rbfsym.parsing.latex.variables import VariableFactory

MAX_FACTORIAL_ARGUMENT = 1000

_RANK_PRESERVING_KINDS = (Kind.SUM, Kind.NEGATION, Kind.FRACTION, Kind.AMBIGUITY)


def is_capital(node: Node) -> bool:
    """Return whether `node` is a variable whose name starts with a capital letter."""
    return is_variable(node) and node.base.text[0].isupper()


def get_value_rank(value: sp.Expr) -> int:
    """Return 0 for a scalar, 1 for a column vector and 2 for any other matrix."""
    return 0 if not value.is_Matrix else 1 if value.cols == 1 else 2


class OperandBuilder(ABC):
    """One attempt to build a set of trees under the facts inferred so far."""

    def __init__(self, notation: Notation, inference: Inference, trees: list[Node]) -> None:
        self.notation, self.inference = notation, inference
        self.variables = VariableFactory(notation, inference, trees, self.build_node)
        self.is_differentiating = False

    @abstractmethod
    def build_node(self, node: Node) -> sp.Expr:
        """Return the SymPy object of any node."""

    def promote_rank(self, node: Node, rank: int | None = None) -> None:
        """Make the undeclared name that determines the shape of `node` a vector or matrix."""
        if is_variable(node):
            key = get_name_key(node)
            if key not in self.notation.shapes and node.base.text not in self.notation.symbols:
                is_index = {key} & (self.inference.indices | self.inference.sizes)
                if not is_index and key not in ("pi", r"\infty"):
                    self.inference.learn_rank(key, 2 if is_capital(node) else rank or 1)
        elif node.kind == Kind.CALL:
            self.inference.learn_rank(get_label(node[0]) + "()", rank or 1)
        elif node.kind in (Kind.PRODUCT, Kind.OPERATOR) and node.text in ("", r"\cdot"):
            self.promote_rank(node[-1], rank)
        elif format_label(node) in self.variables.usage.opaque_terms:
            self.inference.learn_rank(format_label(node), rank or 1)
        elif node.kind in _RANK_PRESERVING_KINDS or node.text in ("(", "[", "sum"):
            self.promote_rank(node[0], rank)
        elif node.kind == Kind.SUPERSCRIPT and (is_capital(node[0]) or rank == 2):
            self.promote_rank(node[0], 2)

    def conform_shapes(
        self, nodes: Sequence[Node], values: list[sp.Expr], *, allow_transpose: bool = False
    ) -> list[sp.Expr]:
        """Give values that are added or equated one shape."""
        matrix = next((value for value in values if value.is_Matrix), None)
        if matrix is None:
            return values
        conformed = []
        for node, value in zip(nodes, values, strict=True):
            if value == 0:
                value = sp.ZeroMatrix(*matrix.shape)
            elif not value.is_Matrix:
                self.promote_rank(node, get_value_rank(matrix))
                reason = "the shapes do not match: a scalar meets a vector or matrix"
                raise ShapeMismatchError(reason, node.position)
            elif allow_transpose and (
                value.rows == 1 == matrix.cols or value.cols == 1 == matrix.rows
            ):
                value = transpose_matrix(value)  # Gradients and tuples are written either way.
            for axis in (0, 1):
                unify_axes((matrix, axis), (value, axis), self.inference, node.position)
            conformed.append(value)
        return conformed

    def build_scalar(self, node: Node) -> sp.Expr:
        """Build an operand that must be a scalar."""
        value = self.build_node(node)
        if value.is_Matrix:
            raise ShapeMismatchError(
                f"`{format_label(node):.40}` must be a scalar here", node.position
            )
        return value

    def build_bounded(self, node: Node) -> sp.Expr:
        """Build a scalar that is small enough for a factorial."""
        value = self.build_scalar(node)
        validate_magnitude(value, node.position, MAX_FACTORIAL_ARGUMENT)
        return value

    def build_matrix(self, node: Node, rank: int | None = None) -> sp.Expr:
        """Build an operand that should be a matrix; the result is a scalar if it can't be one."""
        value = self.build_node(node)
        if not value.is_Matrix and not value.has(Inner, sp.Trace, Norm):
            self.promote_rank(node, rank)
        return value

    def build_square(self, node: Node) -> sp.Expr:
        """Build an operand that should be a square matrix."""
        value = self.build_matrix(node, 2)
        if value.is_Matrix:
            unify_axes((value, 0), (value, 1), self.inference, node.position)
        return value
