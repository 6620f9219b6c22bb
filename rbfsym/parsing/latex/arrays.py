"""SymPy objects for tabular constructs: matrices, tuples, block matrices and cases."""

from collections.abc import Sequence

import sympy as sp

from rbfsym.parsing.latex import calculus
from rbfsym.parsing.latex.arithmetic import (
    create_entrywise,
    transpose_matrix,
)
from rbfsym.parsing.latex.ellipses import RUNNING_INDEX, find_progression
from rbfsym.parsing.latex.leibniz import list_factors
from rbfsym.parsing.latex.operands import OperandBuilder, get_value_rank
from rbfsym.parsing.latex.syntax import BOLD_PREFIX, Kind, Node
from rbfsym.parsing.latex.vocabulary import COMPARISONS


def build_array(
    builder: OperandBuilder, node: Node, rows: Sequence[Sequence[Node]], *, is_tuple: bool = False
) -> sp.Expr:
    """Build a matrix from rows of cells, or an entrywise vector from a row with dots."""
    cells = [cell for row in rows for cell in row]
    is_vector = len(rows) == 1 or len(rows[0]) == 1
    has_dots = any(part.kind == Kind.DOTS for cell in cells for part in list_factors(cell))
    if has_dots and is_vector and (progression := find_progression(cells, builder.build_node)):
        length = builder.variables.build_index(progression.end) - progression.start + 1
        with calculus.bind_variable(
            builder.variables, RUNNING_INDEX.text, length if progression.start == 1 else None
        ):
            index = builder.variables.build_index(RUNNING_INDEX)
            term = builder.build_node(progression.template)
        if not term.is_Matrix and progression.span == slice(0, len(cells)):
            vector = create_entrywise(
                (length, sp.S.One),
                lambda row, _: term.xreplace({index: row + progression.start}),
            )
            return vector if len(rows) > 1 else transpose_matrix(vector)
    if has_dots or not all(cells) or len({len(row) for row in rows}) > 1:
        has_bold = any(BOLD_PREFIX in cell.base.text for cell in cells)
        return (
            builder.variables.build_opaque(
                node, 1 if len(rows[0]) == 1 and (is_tuple or not has_bold) else 2
            )
            if not (is_tuple and has_bold)
            else builder.variables.build_opaque(node)
        )
    entries = [[builder.build_node(cell) for cell in row] for row in rows]
    if not any(entry.is_Matrix for row in entries for entry in row):
        return sp.ImmutableMatrix(entries)
    if is_tuple:
        return builder.variables.build_opaque(node)
    return _build_blocks(builder, node, entries)


def _build_blocks(builder: OperandBuilder, node: Node, entries: list[list[sp.Expr]]) -> sp.Expr:
    def find_size(blocks: Sequence[sp.Expr], axis: int) -> sp.Expr:
        sizes = [sp.S(b.shape[axis] if b.is_Matrix else 1) for b in blocks if b != 0]
        for size in sizes[1:]:
            builder.inference.unify_dimensions(sizes[0], size, node.position)
        return sizes[0] if sizes else sp.S.One

    heights = [find_size(row, 0) for row in entries]
    widths = [find_size(column, 1) for column in zip(*entries, strict=True)]
    return sp.BlockMatrix([
        [
            block if block.is_Matrix else sp.ZeroMatrix(height, width) if block == 0
            else sp.ImmutableMatrix([[block]])
            for block, width in zip(row, widths, strict=True)
        ]
        for row, height in zip(entries, heights, strict=True)
    ])  # fmt: skip


def build_cases(builder: OperandBuilder, node: Node) -> sp.Expr:
    """Build a `cases` environment whose conditions are comparisons."""
    pieces = []
    for value_node, condition in zip(node.children[::2], node.children[1::2], strict=True):
        value = builder.build_node(value_node)
        is_comparison = condition.kind == Kind.RELATION and COMPARISONS.keys() >= set(
            condition.text.split()
        )
        if value.is_Matrix or (condition and not is_comparison):
            return builder.variables.build_opaque(node, get_value_rank(value))
        operands = [builder.build_scalar(operand) for operand in condition.children]
        comparisons = [
            sp.Rel(left, right, COMPARISONS[sign])
            for left, sign, right in zip(
                operands, condition.text.split(), operands[1:], strict=False
            )
        ]
        pieces.append((value, sp.And(*comparisons)))
    return sp.Piecewise(*pieces)
