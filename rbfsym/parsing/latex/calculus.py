"""SymPy objects for the constructs that bind a variable: sums, limits, integrals, derivatives."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import sympy as sp

from rbfsym.algebra.operators import Gradient, Partial
from rbfsym.parsing.latex.arithmetic import create_entrywise, get_entry, transpose_matrix
from rbfsym.parsing.latex.ellipses import RUNNING_INDEX, Progression
from rbfsym.parsing.latex.inference import InferenceUpdated
from rbfsym.parsing.latex.leibniz import join_factors, list_factors
from rbfsym.parsing.latex.notation import get_label, get_name_key, is_variable
from rbfsym.parsing.latex.operands import OperandBuilder
from rbfsym.parsing.latex.syntax import BOLD_PREFIX, EMPTY, Kind, Node, format_label
from rbfsym.parsing.latex.variables import VariableFactory, get_family_label


@contextmanager
def bind_variable(variables: VariableFactory, label: str, extent: sp.Expr | None) -> Iterator[None]:
    """Treat `label` as a bound variable that ranges over `extent` values."""
    outer_ranges = variables.bound_ranges
    variables.bound_ranges = outer_ranges | {label: extent}
    try:
        yield
    finally:
        variables.bound_ranges = outer_ranges


def list_bound_indices(binder: Node) -> list[Node]:
    """Return the index names under a sum or product sign, or [] for another kind of range."""
    script = binder[1]
    if script.kind == Kind.RELATION and script.text in ("=", r"\in"):
        script = script[0]
    indices = [
        factor
        for item in script.items
        for factor in list_factors(
            item[0] if item.kind == Kind.RELATION and item.text == "=" else item
        )
    ]
    is_simple = all(index.kind == Kind.NAME and BOLD_PREFIX not in index.text for index in indices)
    return indices if is_simple else []


def _is_only_subscript(name: str, node: Node) -> bool:
    if is_variable(node):
        return node.base.text != name
    children = node.children[:1] if node.kind == Kind.SUBSCRIPT else node.children
    return all(_is_only_subscript(name, child) for child in children)


def _reduce_over(operator: type, body: sp.Expr, limits: tuple[sp.Expr, ...]) -> sp.Expr:
    if body.is_Matrix:
        return create_entrywise(
            body.shape, lambda *entry: operator(get_entry(body, *entry), limits)
        )
    return operator(body, limits)


def build_repetition(builder: OperandBuilder, node: Node) -> sp.Expr:
    """Build an indexed sum or product; an index without limits ranges over its arrays."""
    variables = builder.variables
    body, script, upper = node.children
    indices = list_bound_indices(node)
    if not indices:
        return variables.build_opaque(node)
    index, *other_indices = indices
    factors = list_factors(body)
    is_free = [index.text not in factor.collect_names() for factor in factors]
    if node.text == "prod" and len(factors) > 1 and is_free[-1]:
        if factors[-1].kind == Kind.BINDER:
            inner = replace(node, children=(join_factors(factors[:-1]), script, upper))
            return builder.build_node(join_factors((inner, factors[-1])))
        variables.add_ambiguity("the product may end before its last factor", node.position)
    elif node.text == "prod" and body.kind == Kind.OPERATOR:
        variables.add_ambiguity("the product may end at the multiplication sign", node.position)
    relation = script.items[-1] if script.items[0].kind != Kind.RELATION else script.items[0]
    if other_indices:
        remainder = script.items[1:] or (join_factors(tuple(other_indices)),)
        if script.kind == Kind.RELATION:
            return variables.build_opaque(node)
        inner_script = Node(Kind.LIST, ",", remainder) if len(remainder) > 1 else remainder[0]
        body = replace(node, children=(body, inner_script, upper))
    has_lower = relation.kind == Kind.RELATION and relation.text == "="
    is_set = relation.kind == Kind.RELATION and not has_lower
    if not (has_lower and upper):
        has_bound_set = is_set and relation[1].collect_names() & variables.bound_ranges.keys()
        if has_bound_set or not _is_only_subscript(index.text, node[0]):
            return variables.build_opaque(node)
    lower_limit = builder.build_node(relation[1]) if has_lower else sp.S.One
    if upper:
        upper_limit = variables.build_index(upper)
        if (
            is_variable(upper)
            and upper_limit.is_Symbol
            and upper.text not in variables.bound_ranges
            and lower_limit == 1
        ):
            variables.get_size(get_label(upper))
    elif is_set:
        variables.usage.opaque_terms.append(format_label(relation[1]))
        upper_limit = variables.get_size(f"|{format_label(relation[1])}|")
    else:
        upper_limit = variables.inference.get_dimension(f"range {index.text}@{node.position}")
    is_extent = lower_limit == 1 and (upper_limit.is_Symbol or upper_limit.is_Integer)
    is_extent = is_extent and upper.text not in variables.bound_ranges
    with bind_variable(variables, index.text, upper_limit if is_extent else None):
        symbol, value = variables.build_index(index), builder.build_node(body)
    if lower_limit.is_Matrix or (node.text == "prod" and value.is_Matrix):
        return variables.build_opaque(node, 2 * bool(value.is_Matrix))
    operator = sp.Sum if node.text == "sum" else sp.Product
    return _reduce_over(operator, value, (symbol, lower_limit, upper_limit))


def convert_progression(progression: Progression, operator: str) -> Node:
    """Return the indexed "sum" or "prod" that dots abbreviate."""
    lower = Node(Kind.RELATION, "=", (RUNNING_INDEX, Node(Kind.NUMBER, str(progression.start))))
    body = Node(Kind.GROUP, "(", (progression.template,))
    return Node(Kind.BINDER, operator, (body, lower, progression.end), progression.end.position)


def build_limit(builder: OperandBuilder, node: Node) -> sp.Expr:
    """Build a scalar limit, which is two-sided unless the point has a sign as a superscript."""
    body, script, _ = node.children
    if script.text != r"\to" or script[0].kind != Kind.NAME:
        return builder.variables.build_opaque(node)
    target, direction = script[1], "+-"
    if target.kind == Kind.SUPERSCRIPT and target[1].text in ("+", "-"):
        target, direction = target[0], target[1].text
    point = builder.build_node(target)
    with bind_variable(builder.variables, script[0].text, None):
        variable, value = builder.build_node(script[0]), builder.build_node(body)
    if variable.is_Matrix or value.is_Matrix or point.is_Matrix or not value.has(variable):
        return builder.variables.build_opaque(node)
    return sp.Limit(value, variable, point, dir=direction)


def build_evaluation(builder: OperandBuilder, node: Node) -> sp.Expr:
    """Build a scalar evaluated at a point, as in f|_{x=0}."""
    body, script, upper = node.children
    variables = builder.variables
    if upper or not all(item.text == "=" and is_variable(item[0]) for item in script.items):
        return variables.build_opaque(node)
    points = [builder.build_node(item[1]) for item in script.items]
    outer_labels = set(variables.usage.labels)
    symbols = [builder.build_node(item[0]) for item in script.items]
    value = builder.build_node(body)
    if any(x.is_Matrix for x in (value, *points)) or not all(
        s.is_Symbol and value.has(s) for s in symbols
    ):
        return variables.build_opaque(node)
    variables.usage.labels -= {get_label(item[0]) for item in script.items} - outer_labels
    return sp.Subs(value, symbols, points)


def build_integral(builder: OperandBuilder, node: Node) -> sp.Expr:
    """Build a definite scalar integral; one without limits is opaque, as its domain is unknown."""
    integrand, lower, upper, variable = node.children
    variables = builder.variables
    if lower.text == "Rbb" and not upper:
        upper = Node(Kind.NAME, r"\infty")
        lower = Node(Kind.NEGATION, "", (upper,))
    if not (lower and upper and is_variable(variable) and node.text == "int"):
        return variables.build_opaque(node)
    limits = builder.build_node(lower), builder.build_node(upper)
    with bind_variable(variables, get_label(variable), None):
        symbol, value = builder.build_node(variable), builder.build_node(integrand)
    if not symbol.is_Symbol or symbol.is_Matrix or any(limit.is_Matrix for limit in limits):
        return variables.build_opaque(node)
    return _reduce_over(sp.Integral, value, (symbol, *limits))


def build_gradient(builder: OperandBuilder, node: Node) -> sp.Expr:
    """Build ∇; without a subscript, it differentiates by the function's arguments."""
    operand, variable, power = node.children
    if not variable and operand.kind == Kind.CALL:
        variable = operand[1][0]
    if power or not all(map(is_variable, variable.items)):
        return builder.variables.build_opaque(node, 2 if power else 1)
    parts = [
        build_derivative(builder, Node(Kind.DERIVATIVE, "", (operand, item), node.position))
        for item in variable.items
    ]
    if len(parts) == 1:
        return parts[0]
    has_matrix = any(part.is_Matrix for part in parts)
    return builder.variables.build_opaque(node, 1) if has_matrix else sp.ImmutableMatrix(parts)


def build_derivative(builder: OperandBuilder, node: Node) -> sp.Expr:
    """Build a derivative; an operand that has no definition is a function of the variables."""
    variables = builder.variables
    inference = variables.inference
    operand, *outer_nodes, variable_node = node.children
    if outer_nodes:
        inner = replace(node, children=(operand, variable_node))
        return build_derivative(builder, replace(node, children=(inner, *outer_nodes)))
    is_transposed = variable_node.kind == Kind.SUPERSCRIPT and variable_node[1].text in (
        "T",
        r"\top",
    )
    if is_transposed:
        builder.build_node(variable_node)
        variable_node = variable_node[0]
    if not is_variable(variable_node) or operand == EMPTY:
        return variables.build_opaque(node)
    if variable_node not in inference.variables:
        inference.variables.append(variable_node)
        raise InferenceUpdated
    defined_labels = variables.notation.defined_labels
    letter = variable_node.base.text.removeprefix(BOLD_PREFIX).lower()
    is_defined = (
        {get_label(operand), get_family_label(operand)} & defined_labels
        if is_variable(operand)
        else True
    )
    if not is_defined and operand.base.text.removeprefix(BOLD_PREFIX).lower() != letter:
        inference.learn_member(inference.dependents, get_label(operand))
    variable = builder.build_node(variable_node)
    rank = variables.get_rank(get_name_key(variable_node))
    parts = [part for part in operand.walk_subtrees() if is_variable(part)]
    dependencies = defined_labels | inference.dependents
    is_dependent = any({get_label(part), get_family_label(part)} & dependencies for part in parts)
    outer_labels, variables.usage.labels = variables.usage.labels, set()
    value = builder.build_node(operand)
    own_label = {get_label(variable_node), get_family_label(variable_node)}
    is_visible = own_label & variables.usage.labels or value.has(*variable.atoms(sp.MatrixSymbol))
    variables.usage.labels |= outer_labels
    is_supported = (
        isinstance(variable, sp.Symbol | sp.Indexed | sp.MatrixSymbol) or variable.is_symbol
    )
    is_member = isinstance(variable, sp.FunctionMatrix) and isinstance(
        variable.lamda.expr, sp.Indexed
    )
    if is_member and not value.is_Matrix and (is_dependent or is_visible):
        return create_entrywise(variable.shape, lambda *entry: Partial(value, variable[entry]))
    if not is_supported or not (is_dependent or is_visible):
        return _build_opaque_derivative(builder, node, value, variable, rank)
    if not variable.is_Matrix:
        if value.is_Matrix:
            return create_entrywise(
                value.shape, lambda *entry: Partial(get_entry(value, *entry), variable)
            )
        return Partial(value, variable)
    if value.is_Matrix:
        if 1 in (*value.shape, *variable.shape) or variables.usage.opaque_terms:
            return variables.build_opaque(node, 2)  # A Jacobian has two common layouts.
        inference.unify_dimensions(value.rows, value.cols, node.position)
        value, variables.usage.is_trace_inserted = sp.Trace(value), True
    gradient = Gradient(value, variable)
    return transpose_matrix(gradient) if is_transposed else gradient


def _build_opaque_derivative(
    builder: OperandBuilder, node: Node, value: sp.Expr, variable: sp.Expr, rank: int
) -> sp.Expr:
    ranks = [0 if not x.is_Matrix else 1 if 1 in x.shape else 2 for x in (value, variable)]
    return builder.variables.build_opaque(node, min(2, ranks[0] + max(rank, ranks[1])))
