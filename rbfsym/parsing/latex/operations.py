"""SymPy objects for sums, products, binary operators and powers."""

import re
from dataclasses import replace

import sympy as sp

from rbfsym.algebra.operators import Inner, Norm
from rbfsym.parsing.latex import calculus
from rbfsym.parsing.latex.arithmetic import (
    create_power,
    multiply_factors,
    transpose_matrix,
    unify_axes,
    validate_magnitude,
)
from rbfsym.parsing.latex.ellipses import find_progression
from rbfsym.parsing.latex.leibniz import list_factors
from rbfsym.parsing.latex.notation import (
    EULER_NUMBER,
)
from rbfsym.parsing.latex.operands import OperandBuilder, get_value_rank, is_capital
from rbfsym.parsing.latex.syntax import Kind, Node, format_label

_ITALIC_WORDS = re.compile(
    r"net|out|max|min|var|vec|sin|cos|exp|log|(?=.*[aeiou].*[aeiou])[a-z]{5,}"
)


def build_sum(builder: OperandBuilder, node: Node) -> sp.Expr:
    """Build a sum of terms, which may contain dots."""
    if any(
        list_factors(term[0] if term.kind == Kind.NEGATION else term)[0].kind == Kind.DOTS
        for term in node.children
    ):
        expanded = _expand_dots(builder, node, "sum")
        return build_sum(builder, expanded) if expanded else builder.variables.build_opaque(node)
    terms, ended_indices = [], set[str]()
    for term in node.children:
        outer_labels, builder.variables.usage.labels = builder.variables.usage.labels, set()
        terms.append(builder.build_node(term))
        if ended_indices & builder.variables.usage.labels:
            builder.variables.add_ambiguity(
                "the sum before this term may include it: add parentheses", term.position
            )
        builder.variables.usage.labels |= outer_labels
        last = list_factors(term[0] if term.kind == Kind.NEGATION else term)[-1]
        if last.kind == Kind.BINDER:
            ended_indices |= {index.text for index in calculus.list_bound_indices(last)}
    terms = builder.conform_shapes(node.children, terms)
    return sp.MatAdd(*terms) if terms[0].is_Matrix else sp.Add(*terms)


def build_product(builder: OperandBuilder, node: Node) -> sp.Expr:
    """Build juxtaposed factors, inferring which of them are matrices."""
    factors = node.children
    if any(factor.kind == Kind.DOTS for factor in factors):
        expanded = _expand_dots(builder, node, "prod")
        return (
            build_product(builder, expanded) if expanded else builder.variables.build_opaque(node)
        )
    if any(factor.base.text == r"\partial" for factor in factors):
        return builder.variables.build_opaque(node)
    _flag_ambiguous_product(builder, node)
    values = [builder.build_node(factor) for factor in factors]
    for index, (factor, value) in enumerate(zip(factors, values, strict=True)):
        before = next((v for v in reversed(values[:index]) if v.is_Matrix), None)
        after = next((v for v in values[index + 1 :] if v.is_Matrix), None)
        is_adjacent = index > 0 and values[index - 1].is_Matrix
        if value.is_Matrix or value.has(Inner, Norm, sp.Trace):
            continue
        is_open = before is not None and before.cols != 1
        if (
            is_open
            and is_adjacent
            and (after is None or is_capital(factor.base))
            and factor.base.kind != Kind.FRACTION
        ):
            builder.promote_rank(factor)
        elif after is not None and is_capital(factor.base):
            builder.promote_rank(factor, 2)
    return multiply_factors(values, builder.inference, node.position)


def build_operator(builder: OperandBuilder, node: Node) -> sp.Expr:
    """Build an explicit operator, a percentage or a binomial coefficient."""
    if node.text == "%":
        return builder.build_scalar(node[0]) / 100
    if node.text == "evaluated":
        return calculus.build_evaluation(builder, node)
    if node.text == r"\binom":
        return sp.binomial(*map(builder.build_bounded, node.children))
    has_dots = any(
        part.kind == Kind.DOTS for child in node.children for part in (child, *child.children)
    )
    if node.text not in ("*", r"\cdot", r"\times", r"\odot") or has_dots:
        return builder.variables.build_opaque(node)
    left, right = map(builder.build_node, node.children)
    if node.text == r"\odot":
        left, right = builder.conform_shapes(node.children, [left, right])
        return sp.HadamardProduct(left, right) if left.is_Matrix else left * right
    if (
        left.is_Matrix
        and right.is_Matrix
        and (node.text == "*" or (node.text == r"\times" and left.cols == 1))
    ):
        return builder.variables.build_opaque(node, get_value_rank(right))
    return multiply_factors([left, right], builder.inference, node.position)


def build_power(builder: OperandBuilder, node: Node) -> sp.Expr:
    """Build a superscript: a power, a transpose, an inverse or degrees."""
    base_node, script = node.children
    if base_node.kind == Kind.SUBSCRIPT and base_node[0].text in ("[", "(") and script.text != "2":
        return builder.variables.build_opaque(node)  # [F(x)]_a^b names no variable.
    is_scalar_power = (
        base_node.text == "e" or "T" in builder.inference.indices | builder.inference.sizes
    )
    if (
        script.text == r"\top"
        or (script.text == "T" and not is_scalar_power)
        or (script.text == "T" and builder.build_node(base_node).is_Matrix)
    ):
        base = builder.build_matrix(base_node)
        is_tuple = base_node.kind == Kind.GROUP and base_node[0].kind == Kind.LIST
        if not base.is_Matrix and base.is_number and base != 0:
            return create_power(base, builder.build_scalar(script), node.position)
        return (
            transpose_matrix(base) if base.is_Matrix and not (is_tuple and base.cols == 1) else base
        )
    if format_label(script) in ("-T", "-top"):
        base = builder.build_square(base_node)
        return sp.Transpose(sp.Inverse(base)) if base.is_Matrix else 1 / base
    base = builder.build_node(base_node)
    if script.text == r"\circ" and base.is_number:
        return base * sp.pi / 180
    if script.kind == Kind.MARK:
        return builder.variables.build_opaque(node, get_value_rank(base))
    exponent = builder.build_node(script)
    if base.is_Matrix and base.cols != 1 and exponent.is_Integer:
        validate_magnitude(exponent, node.position)
        unify_axes((base, 0), (base, 1), builder.inference, node.position)
        return sp.Inverse(base) if exponent == -1 else sp.MatPow(base, exponent)
    if base.is_Matrix or exponent.is_Matrix:
        return builder.variables.build_opaque(
            node, max(get_value_rank(base), get_value_rank(exponent))
        )
    return create_power(base, exponent, node.position)


def _expand_dots(builder: OperandBuilder, node: Node, operator: str) -> Node | None:
    """Replace a run of operands with dots by an indexed sum or product."""
    progression = find_progression(node.children, builder.build_node)
    if progression is None:
        return None
    children = list(node.children)
    children[progression.span] = [calculus.convert_progression(progression, operator)]
    return replace(node, children=tuple(children))


def _flag_ambiguous_product(builder: OperandBuilder, node: Node) -> None:
    factors, reason = node.children, ""
    letters = "".join(
        f.base.text
        if len(f.base.text) == 1 and f.base.text not in builder.notation.symbols
        else " "
        for f in factors
    )
    if node.text and any(
        f.base.kind not in (Kind.NAME, Kind.NUMBER) or f.base.text == EULER_NUMBER
        for f in factors[1:]
    ):
        reason = f"the argument of `{node.text}` may end before this product does: add parentheses"
    elif (
        factors[0].kind == Kind.NUMBER
        and factors[1].kind == Kind.FRACTION
        and not factors[1].collect_names()
    ):
        reason = "a number before a fraction may be a mixed number or a product"
    elif word := _ITALIC_WORDS.search(letters):
        reason = rf"`{word[0]}` may be a word or a product: write \text{{{word[0]}}}"
    elif re.search(r"d[txyzuvw(]", letters) and "d" not in builder.notation.shapes:
        reason = "`d` may be a differential or a factor: declare it"
    if reason:
        builder.variables.add_ambiguity(reason, node.position)
