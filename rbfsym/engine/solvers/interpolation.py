"""The square system (A + λI)·w + P·b = y, Pᵀw = 0. Its residual accepts a solution, not cond(A).

P holds the monomials at the samples. With Π the projection onto their orthogonal complement, w
solves (Π(A + λI)Π + τ(I − Π))·w = Π·y for any τ ≠ 0. Unlike the saddle-point matrix, this one is
definite for a conditionally definite basis, so that a Cholesky factorization applies.
"""

from collections.abc import Iterator

import numpy as np
import scipy.linalg
from scipy.linalg import blas, lapack

from rbfsym.engine.hidden_layer import HiddenLayer
from rbfsym.engine.model import is_scale_invariant
from rbfsym.engine.polynomial import Monomials
from rbfsym.symbolic.signs import find_definite_sign
from rbfsym.utils.typing import Array

MAX_SAMPLES = 30_000
TOLERANCE = 1e-6
"""The largest residual, as a fraction of the targets' range or magnitude, whichever is less."""
_SAFETY_FACTOR = 4  # The same sample is rounded differently in another batch.
_MAX_PIVOTED_QR_SAMPLES = 4000  # Above this, QR takes minutes and rarely succeeds where LU failed.
_EPS = np.finfo(float).eps


def validate_interpolation_size(n_samples: int) -> None:
    """Raise ValueError, before any allocation, if the square matrix A would be too large."""
    if n_samples > MAX_SAMPLES:
        raise ValueError(
            f"X has {n_samples:,} samples, but centers=None takes at most {MAX_SAMPLES:,} "
            f"(the matrix would need {8 * n_samples**2 / 1e9:,.0f} GB): pass a subset of X as "
            "centers= for a least-squares fit"
        )


class InterpolationSystem:
    """The square system at the layer's own centers, with one smoothing λ ≥ 0 for each."""

    def __init__(self, layer: HiddenLayer, monomials: Monomials, smoothing: Array) -> None:
        self.layer, self.monomials = layer, monomials
        self.sign = find_definite_sign(layer.basis) if len(monomials) or smoothing.any() else 1
        self.diagonal = self.sign * smoothing
        P = monomials(layer.centers)
        self._Q, self._R = np.linalg.qr(P) if P.size else (P, P[:0])
        self._first_row = self.sign * layer(layer.centers[:1])[0]

    def solve(self, Y: Array) -> tuple[Array, Array]:
        """Return w and b, with one column for each output."""
        layer, tolerance = self.layer, _compute_tolerance(Y)
        if self.diagonal.any():
            return self._select_solution(Y, tolerance)
        distinct, groups, multiplicities = _group_duplicates(layer.centers, Y, tolerance)
        if len(distinct) == len(Y) or not layer.is_symmetric:
            return self._select_solution(Y, tolerance)
        # Duplicate units share their weight equally, as under the pseudoinverse.
        units = HiddenLayer(
            layer.centers[distinct], layer.radii[distinct], layer.basis, layer.metric
        )
        merged = InterpolationSystem(units, self.monomials, self.diagonal[distinct])
        weights, coefficients = merged._select_solution(Y[distinct], tolerance)
        return (weights / multiplicities[:, None])[groups], coefficients

    def build_matrix(self, *, lower_only: bool = False) -> Array:
        """Build Π(A + λI)Π + τ(I − Π); only its lower triangle for a symmetric layer, if asked."""
        layer, Q = self.layer, self._Q
        if lower_only:
            A = layer.compute_gram_matrix(lower_only=True)
        else:
            A = layer.compute_design_matrix(layer.centers)
        A.flat[:: len(A) + 1] += self.diagonal
        if not Q.size:
            return A
        # The update is A − Q·Uᵀ − V·Qᵀ. BLAS applies it in place to the Fortran-ordered Aᵀ.
        AQ = blas.dsymm(1, A.T, Q) if lower_only else A @ Q
        tau = self.sign * (abs(self._first_row).max() + abs(self.diagonal).max() or 1)
        core = (Q.T @ AQ + tau * np.eye(Q.shape[1])) / 2
        V = AQ - Q @ core
        if lower_only:
            return np.asarray(blas.dsyr2k(-1, Q, V, 1, A.T, overwrite_c=True).T)
        left, right = np.hstack([A.T @ Q - Q @ core.T, Q]), np.hstack([Q, V])
        return np.asarray(blas.dgemm(-1, left, right, 1, A.T, trans_b=True, overwrite_c=True).T)

    def is_definite(self) -> bool:
        """Test whether the symmetric matrix, times the basis's sign, is positive definite."""
        return any(True for _ in self._solve_cholesky(np.zeros((len(self._Q), 1)), 0))

    def project_out_monomials(self, values: Array) -> Array:
        """Multiply by Π."""
        return values - self._Q @ (self._Q.T @ values) if self._Q.size else values

    def _select_solution(self, Y: Array, tolerance: Array) -> tuple[Array, Array]:
        """Return the first candidate solution whose residuals are within `tolerance`."""
        layer, X, best_residual = self.layer, self.layer.centers, np.inf
        # Subtracting an offset preserves the precision of targets like 10⁹ + sin x.
        offset = Y[0] * bool(self._Q.size)
        for candidate in self._generate_solutions(self.project_out_monomials(Y - offset)):
            if not np.isfinite(candidate).all():
                continue
            weights = self.project_out_monomials(candidate)
            targets = Y - offset - self.diagonal[:, None] * weights
            outputs = layer.compute_outputs(X, weights)
            projection = self._Q.T @ (targets - outputs)
            targets -= self._Q @ projection
            residuals = abs(outputs - targets)
            if (residuals <= tolerance).all() and (residuals > 1e-4 * tolerance).any():
                # A single row's distances are rounded differently, and huge weights amplify that.
                worst_rows = (*abs(weights).argmax(axis=0)[:4], *residuals.argmax(axis=0)[:4])
                for row in {*worst_rows, len(X) // 2}:
                    residuals[row] = abs(layer(X[row : row + 1]) @ weights - targets[row])
            if (residuals <= tolerance).all():
                coefficients = np.linalg.solve(self._R, projection) if self._R.size else projection
                coefficients[:1] += offset
                return weights, coefficients
            best_residual = min(best_residual, float(residuals.max()))
        remedy = (
            "Average the samples that nearly coincide, or use"
            if is_scale_invariant(layer.basis, self.monomials.degree)
            else f"Use smaller radii than {layer.radii.max():.3g}, another basis or"
        )
        raise ValueError(
            "the design matrix A is singular or too ill-conditioned for double precision "
            f"(condition number {_format_condition_number(self.build_matrix())}): the best "
            f"weights leave a residual of {best_residual:.2g}. {remedy} more smoothing, or pass "
            "centers= for a least-squares fit"
        )

    def _generate_solutions(self, Y: Array) -> Iterator[Array]:
        """Yield candidate solutions, cheapest first. Each factorizes its own matrix in place."""
        n_samples, row = len(Y), self._first_row
        may_be_definite = self._Q.size or 0 < abs(row).max() <= row[0]
        if self.layer.is_symmetric and may_be_definite:
            # A matrix that is definite in theory, but not after rounding, needs a tiny jitter.
            for jitter in (0, 4 * np.sqrt(n_samples) * _EPS * abs(row).sum()):
                yield from self._solve_cholesky(Y, jitter)
        yield from self._solve_lu(Y)
        if n_samples <= _MAX_PIVOTED_QR_SAMPLES:
            for cutoff in (n_samples * _EPS, _EPS):
                A = self.build_matrix()
                yield scipy.linalg.lstsq(A, Y, cutoff, overwrite_a=True, lapack_driver="gelsy")[0]

    def _solve_cholesky(self, Y: Array, jitter: float) -> Iterator[Array]:
        A = self.build_matrix(lower_only=True)
        if self.sign < 0:
            with np.errstate(invalid="ignore"):  # The upper triangle is uninitialized.
                np.negative(A, out=A)
        A.flat[:: len(A) + 1] += jitter
        factor, is_indefinite = lapack.dpotrf(A.T, overwrite_a=True, clean=False)
        if not is_indefinite:
            yield lapack.dpotrs(factor, self.sign * Y)[0]

    def _solve_lu(self, Y: Array) -> Iterator[Array]:
        factor, pivots, is_singular = lapack.dgetrf(self.build_matrix().T, overwrite_a=True)
        if not is_singular:
            yield lapack.dgetrs(factor, pivots, Y, trans=1)[0]


def _group_duplicates(X: Array, Y: Array, tolerance: Array) -> tuple[Array, Array, Array]:
    """Return the distinct samples' indices, each sample's group, and the groups' sizes."""
    rows = np.ascontiguousarray(X + 0.0)  # −0.0 becomes 0.0.
    _, first_indices, groups = np.unique(
        rows.view(f"V{rows[0].nbytes}").ravel(), return_index=True, return_inverse=True
    )
    if len(first_indices) == len(X):
        return (indices := np.arange(len(X))), indices, np.ones(len(X), int)
    originals = first_indices[groups]
    if (conflicts := np.flatnonzero((abs(Y - Y[originals]) > tolerance).any(axis=1))).size:
        first, second = originals[conflicts[0]], conflicts[0]
        raise ValueError(
            f"rows {first} and {second} of X are equal, but y conflicts there "
            f"({Y[first].squeeze()} and {Y[second].squeeze()}): drop or average them, or "
            "pass smoothing= or centers= for an approximate fit"
        )
    return np.unique(originals, return_inverse=True, return_counts=True)


def _compute_tolerance(Y: Array) -> Array:
    magnitude, value_range = abs(Y).max(axis=0), np.ptp(Y, axis=0)
    scale = np.where(value_range > 0, np.minimum(magnitude, value_range), magnitude)
    tolerance: Array = TOLERANCE / _SAFETY_FACTOR * scale + 64 * _EPS * magnitude
    return tolerance


def _format_condition_number(A: Array) -> str:
    norm = lapack.dlange("1", A.T)
    reciprocal = lapack.dgecon(lapack.dgetrf(A.T, overwrite_a=True)[0], norm)[0]
    return f"about {1 / reciprocal:.0e}" if reciprocal > 1e-300 else "infinite"
