"""The linear model that the options of `solve_network` and `exact_network` select.

The output is Σⱼ wⱼ·φⱼ(x) + Σₖ bₖ·pₖ(x), where the pₖ are the monomials up to a degree. A bias is
the case of degree 0. The *side conditions* are Σⱼ wⱼ·pₖ(cⱼ) = 0 for every k.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import comb
from typing import Any, Literal

import numpy as np

from rbfsym.symbolic.basis import Basis
from rbfsym.symbolic.signs import has_negative_values
from rbfsym.utils.typing import Array
from rbfsym.utils.validation import validate_boolean, validate_integer

type InterceptOption = bool | Literal["penalized"] | None

# The lowest degree at which the system is nonsingular for all distinct, unisolvent samples.
_REQUIRED_DEGREES = frozendict(linear=0, cubic=1, thin_plate=1)


@dataclass(frozen=True)
class Model:
    """A consistent combination of options, with the defaults resolved."""

    degree: int
    """The degree of the polynomial term: 0 for a bias, and −1 for none."""
    has_side_conditions: bool
    is_square: bool
    """Whether the weights solve (A + λI)·w + P·b = y, as opposed to a least-squares problem."""
    penalizes_bias: bool
    normalize: bool
    has_unit_radius: bool
    """Whether the default radius is 1, because the radius would only rescale the weights."""

    def count_monomials(self, n_features: int) -> int:
        """Count the terms of the polynomial."""
        return comb(n_features + self.degree, n_features)

    def validate_point_count(self, n_points: int, n_features: int, name: str) -> None:
        """Raise ValueError if the argument `name` has fewer rows than the polynomial has terms."""
        if n_points < (n_terms := self.count_monomials(n_features)):
            raise ValueError(
                f"degree={self.degree} needs at least {n_terms:,} distinct points for {n_features} "
                f"features, but {name} has {n_points}: add points, or lower degree"
            )

    def build_rank_error(self, name: str) -> ValueError:
        """Build the error for points at which the monomials are linearly dependent."""
        shape = "collinear or coplanar" if self.degree == 1 else "on one algebraic curve or surface"
        return ValueError(
            f"degree={self.degree} leaves the polynomial term undetermined, because the points of "
            f"{name} are {shape}: add points, drop dependent columns, or lower degree"
        )


def resolve_model(
    basis: Basis,
    degree: int | None,
    fit_intercept: InterceptOption,
    normalize: bool,
    *,
    has_centers: bool,
    has_smoothing: bool,
    has_alpha: bool,
) -> Model:
    """Validate the options and their combination, and resolve their defaults."""
    normalize = validate_normalize(normalize, basis)
    penalizes_bias = isinstance(fit_intercept, str) and fit_intercept == "penalized"
    if not (penalizes_bias or isinstance(fit_intercept, bool | np.bool_ | None)):
        raise ValueError(
            f"fit_intercept must be True, False, 'penalized' or None, not {fit_intercept!r}"
        )
    excludes_bias = fit_intercept is not None and not fit_intercept
    excludes_polynomial = excludes_bias or penalizes_bias or normalize
    if degree is not None:
        degree = validate_integer(degree, "degree", -1)
    elif has_centers or excludes_polynomial:
        degree = -1
    elif has_smoothing and basis.name == "multiquadric":
        degree = 0  # Its A is nonsingular but indefinite, so some λ would make it singular.
    else:
        degree = _REQUIRED_DEGREES.get(basis.name or "", -1)

    if degree >= 0 and excludes_polynomial:
        option = "normalize=True" if normalize else f"fit_intercept={fit_intercept!r}"
        raise ValueError(
            f"degree={degree} does not combine with {option}, because the polynomial term has its "
            "own unpenalized constant: omit one of them"
        )
    conflicts = {
        "centers": has_centers,
        "alpha": has_alpha,
        "normalize=True": normalize,
        "fit_intercept='penalized'": penalizes_bias,
    }
    if has_smoothing and (names := [name for name, is_set in conflicts.items() if is_set]):
        raise ValueError(
            f"smoothing does not combine with {' or '.join(names)}, because it solves the square "
            "system (A + λI)·w = y: omit one of them, or regularize with alpha alone"
        )
    is_square = not (has_centers or has_alpha or penalizes_bias)
    has_bias = bool(has_centers and not normalize if fit_intercept is None else fit_intercept)
    return Model(
        degree=max(degree, has_bias - 1),
        has_side_conditions=degree >= 0 or (is_square and has_bias),
        is_square=is_square,
        penalizes_bias=penalizes_bias,
        normalize=normalize,
        has_unit_radius=is_scale_invariant(basis, degree),
    )


def is_scale_invariant(basis: Basis, degree: int) -> bool:
    """Return whether the radius only rescales the weights, with a polynomial of `degree`."""
    return basis.name in _REQUIRED_DEGREES and (basis.name != "thin_plate" or degree >= 1)


def validate_normalize(normalize: bool, basis: Basis) -> bool:
    """Return `normalize` as a bool, and reject a basis whose activations can sum to 0."""
    if validate_boolean(normalize, "normalize") and has_negative_values(basis):
        raise ValueError(
            f"normalize=True divides by the sum of the activations, but basis={basis!r} takes "
            "negative values: use a non-negative basis"
        )
    return bool(normalize)


def list_monomial_factors(n_features: int, degree: int) -> list[tuple[int, ...]]:
    """List each monomial as `degree` indices into (1, x₁, …, xₙ), in graded lexicographic order.

    >>> list_monomial_factors(2, 2)  # 1, x₁, x₂, x₁², x₁x₂, x₂²
    [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)]
    """
    return [] if degree < 0 else list(combinations_with_replacement(range(n_features + 1), degree))


def substitute_affine_map(
    degree: int, coefficients: Array, slopes: Array, intercepts: Array
) -> Array:
    """Convert a polynomial's coefficients in z to those in x, for z = slopes·x + intercepts.

    The arrays may hold floats or exact numbers.
    """
    monomials = list_monomial_factors(len(slopes), degree)
    slopes, intercepts = np.r_[1, slopes], np.r_[0, intercepts]
    # A term is keyed by its factors that are expanded in x, and those that are still in z.
    terms: dict[Any, Any] = dict(zip((((), m) for m in monomials), coefficients, strict=True))
    for _ in range(degree):
        previous, terms = terms, defaultdict(int)
        for (expanded, (factor, *pending)), value in previous.items():
            terms[(*expanded, factor), (*pending,)] += value * slopes[factor]
            terms[(0, *expanded), (*pending,)] += value * intercepts[factor]
    return np.array([terms[factors, ()] for factors in monomials])
