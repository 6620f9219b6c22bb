"""SymPy objects for applications of standard functions, the author's own, and binders."""

import sympy as sp

from rbfsym.parsing.latex import calculus
from rbfsym.parsing.latex.arithmetic import (
    create_power,
    validate_magnitude,
)
from rbfsym.parsing.latex.notation import (
    get_label,
    is_variable,
)
from rbfsym.parsing.latex.operands import OperandBuilder, get_value_rank
from rbfsym.parsing.latex.syntax import BOLD_PREFIX, Kind, Node, format_label
from rbfsym.parsing.latex.vocabulary import FUNCTIONS

_INVERSE_FUNCTIONS = frozendict(sin=sp.asin, cos=sp.acos, tan=sp.atan, tanh=sp.atanh)


def build_function(builder: OperandBuilder, node: Node) -> sp.Expr:
    """Build a standard function with its base or power."""
    group, subscript, superscript = node.children
    function = FUNCTIONS[node.text]
    if group.kind == Kind.GROUP and group[0].kind == Kind.LIST:
        return builder.variables.build_opaque(node)
    if function in (sp.Trace, sp.Determinant):
        argument = builder.build_square(group)
        value = function(argument) if argument.is_Matrix else argument
    elif (argument := builder.build_node(group)).is_Matrix or (subscript and node.text != "log"):
        return builder.variables.build_opaque(node, get_value_rank(argument))
    elif format_label(superscript) == "-1":
        inverse = _INVERSE_FUNCTIONS.get(node.text)
        return inverse(argument) if inverse else builder.variables.build_opaque(node)
    elif function is sp.exp:
        value = create_power(sp.E, argument, node.position)
    elif node.text == "log" and (subscript or builder.notation.logarithm_base):
        base = builder.build_scalar(subscript) if subscript else builder.notation.logarithm_base
        value = sp.log(argument) / sp.log(base)
    else:
        if function not in (sp.log, sp.Abs, sp.sign):
            validate_magnitude(argument, node.position)
        value = function(argument)
    return (
        create_power(value, builder.build_scalar(superscript), node.position)
        if superscript
        else value
    )


def build_call(builder: OperandBuilder, node: Node) -> sp.Expr:
    """Build a call of a declared or unspecified function, or of its derivative."""
    head, group = node.children
    if head.kind in (Kind.DERIVATIVE, Kind.NABLA) or not is_variable(head):
        return builder.variables.build_opaque(node)
    name, items = get_label(head), group[0].items
    if name == "Gamma" and len(items) == 1 and name not in builder.notation.defined_labels:
        return sp.gamma(builder.build_bounded(items[0]))
    arguments = [builder.build_node(item) for item in items]
    if name in builder.notation.symbols:
        return builder.notation.symbols[name](*arguments)
    if name.endswith("'") and len(arguments) == 1 and not arguments[0].is_Matrix:
        stem, point = name.rstrip("'"), sp.Dummy("t", real=True)
        point = arguments[0] if arguments[0].is_Symbol else point
        function = builder.variables.build_unspecified(stem + "()", stem + "()", [point], 0)
        if not function.is_Matrix:
            derivative = sp.Derivative(function, (point, len(name) - len(stem)))
            return derivative if point == arguments[0] else sp.Subs(derivative, point, arguments[0])
    bound_names = sorted(head.collect_names() & builder.variables.bound_ranges.keys())
    arguments += [builder.build_node(Node(Kind.NAME, bound_name)) for bound_name in bound_names]
    separators = group[0].text if group[0].kind == Kind.LIST and set(group[0].text) != {","} else ""
    key = name + "()"
    rank = (
        0
        if key in builder.inference.ranks or not name.startswith(BOLD_PREFIX)
        else builder.variables.get_rank(name)
    )
    return builder.variables.build_unspecified(f"{name}{separators}()", key, arguments, rank)


def build_binder(builder: OperandBuilder, node: Node) -> sp.Expr:
    """Build a sum, product, limit, maximum or minimum."""
    if node.text in ("sum", "prod"):
        return calculus.build_repetition(builder, node)
    if node.text == "lim":
        return calculus.build_limit(builder, node)
    body = node[0]
    if (
        node.text in ("max", "min")
        and not node[1]
        and body.kind == Kind.GROUP
        and body[0].text.strip(",") == ""
        and body[0].kind == Kind.LIST
    ):
        values = [builder.build_node(item) for item in body[0].items]
        if not any(value.is_Matrix for value in values):
            return (sp.Max if node.text == "max" else sp.Min)(*values)
    return builder.variables.build_opaque(node)
