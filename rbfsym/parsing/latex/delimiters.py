"""SymPy objects for delimited content: groups, bars, norms and their subscripts."""

import sympy as sp

from rbfsym.algebra.operators import Inner, Norm
from rbfsym.parsing.latex.arrays import build_array
from rbfsym.parsing.latex.notation import (
    get_name_key,
)
from rbfsym.parsing.latex.operands import OperandBuilder, get_value_rank, is_capital
from rbfsym.parsing.latex.syntax import Kind, Node
from rbfsym.parsing.latex.variables import list_indices


def build_delimited(builder: OperandBuilder, node: Node) -> sp.Expr:
    """Build the content of brackets or bars, with the meaning that they give it."""
    content = node[0]
    is_list = content.kind in (Kind.LIST, Kind.RELATION)
    if node.text == r"\langle" and content.text in (",", "|") and is_list:
        values = [builder.build_matrix(item) for item in content.items]
        left, right = builder.conform_shapes(content.items, values)
        return Inner(left, right) if left.is_Matrix else builder.variables.build_opaque(node)
    if node.text in ("(", "[") and content.kind == Kind.LIST and set(content.text) == {","}:
        rows = [item[0].items for item in content.items if item.text == node.text == "["]
        if len(rows) == len(content.items):
            return build_array(builder, node, rows)
        return build_array(builder, node, [[item] for item in content.items], is_tuple=True)
    if is_list or not content:
        return builder.variables.build_opaque(node)
    match node.text:
        case "(" | "[" | "{" | r"\{":
            return builder.build_node(content)
        case r"\lVert":
            return _build_norm(builder, node, content, None)
        case r"\lfloor" | r"\lceil":
            return (sp.floor if node.text == r"\lfloor" else sp.ceiling)(
                builder.build_scalar(content)
            )
        case r"\lvert":
            value = builder.build_node(content)
            if get_value_rank(value) == 2:
                return sp.Determinant(builder.build_square(content))
            if value.is_Matrix:
                return Norm(value)
            if is_capital(content) and get_name_key(content) not in builder.notation.shapes:
                builder.variables.add_ambiguity(
                    "bars around a capital may be a determinant or a set's size: declare it",
                    node.position,
                )
            return sp.Abs(value)
    return builder.variables.build_opaque(node)


def build_subscript(builder: OperandBuilder, node: Node) -> sp.Expr:
    """Build a subscripted group: a norm of some order, or a matrix entry."""
    group, script = node.children
    if group.text == r"\lVert":
        return _build_norm(builder, node, group[0], script.text)
    if (
        group.kind == Kind.GROUP
        and group.text in "(["
        and group[0].kind != Kind.LIST
        and (indices := list_indices(script))
    ):
        matrix = builder.build_matrix(group, len(indices))
        if matrix.is_Matrix and sum(size != 1 for size in matrix.shape) == len(indices):
            return builder.variables.select_entry(matrix, indices)
    return builder.variables.build_opaque(node)


def _build_norm(builder: OperandBuilder, node: Node, content: Node, order: str | None) -> sp.Expr:
    if content.kind == Kind.MARK or order not in (None, "2", "F"):
        return builder.variables.build_opaque(node)
    value = builder.build_matrix(content)
    # A matrix's 2-norm is the spectral norm, but matrix calculus means the Frobenius norm.
    if value.is_Matrix and 1 not in value.shape and order != "F" and not builder.is_differentiating:
        builder.variables.add_ambiguity(
            "a matrix norm may be spectral or Frobenius: write _F", node.position
        )
    return Norm(value) if value.is_Matrix else sp.Abs(value)
