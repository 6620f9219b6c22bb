"""L-BFGS on the hidden layer, with the optimal output weights solved for at every point.

This is variable projection: min over c, σ of (min over w of e). Since ∂e/∂w = 0 at the inner
minimum, the outer gradient is the ordinary one. It needs several times fewer iterations than
moving the weights too, which would have to compensate for every move of a center.
"""

from collections.abc import Callable, Collection
from copy import replace

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from rbfsym.engine.backpropagation import backpropagate
from rbfsym.engine.dataset import Dataset
from rbfsym.engine.network import Network
from rbfsym.engine.optimizers.parameterization import Parameterization
from rbfsym.engine.solvers.least_squares import LeastSquaresSystem
from rbfsym.engine.solvers.normal_equations import solve_ridge_cholesky
from rbfsym.utils.parallel import limit_blas_threads
from rbfsym.utils.typing import Array

MAX_PROJECTED_CENTERS = 2500
"""A solve costs n_centers² per sample, so with more centers the weights are moved instead."""

_OPTIONS = frozendict(ftol=1e-15, gtol=1e-12, maxiter=10**9, maxfun=10**9)
_PENALTY_UPDATE_INTERVAL = 5  # iterations
_MIN_PENALTY_REDUCTION = 3  # A new penalty discards the curvature history, so it must differ.


def solve_output_layer(
    network: Network, dataset: Dataset, alpha: float, groups: Collection[str]
) -> Network:
    """Return the network with optimal weights, and optimal bias and polynomial if in `groups`."""
    layer, polynomial, bias = network.layer, network.polynomial, network.output_layer[1]
    if polynomial and "polynomial" in groups:  # Its constant term makes the bias redundant.
        arrays = dataset.X, dataset.Y - bias, dataset.sample_weight
        system = LeastSquaresSystem(layer, polynomial.monomials, *arrays, alpha=alpha)
        weights, coefficients = system.solve()
        return replace(
            network,
            weights=weights.reshape(network.weights.shape),
            polynomial=polynomial.replace_coefficients(coefficients),
        )
    if polynomial:
        dataset = replace(dataset, Y=dataset.Y - polynomial(dataset.X).reshape(dataset.Y.shape))
    fixed_bias = None if "bias" in groups and network.bias is not None else bias
    return network.replace_output_layer(*solve_ridge_cholesky(layer, dataset, alpha, fixed_bias))


class LbfgsOptimizer:
    """Minimizes Σ(out − y)² + α‖w‖² over the parameter groups in `groups`.

    With `estimate_alpha`, α is lowered to that function's value at the current network whenever
    it is substantially smaller. α never rises, so neither does the recorded error.
    """

    def __init__(
        self,
        network: Network,
        initial_error: float,
        dataset: Dataset,
        groups: set[str],
        alpha: float,
        estimate_alpha: Callable[[Network], float] | None = None,
    ) -> None:
        self._alpha, self._estimate_alpha = alpha, estimate_alpha
        self._dataset, self._groups, self._recorded_alpha = dataset, groups, alpha
        is_projected = "weights" in groups and len(network.radii) <= MAX_PROJECTED_CENTERS
        self._solved_groups = groups & {"weights", "bias", "polynomial"} if is_projected else set()
        self._best = self._latest = network
        self._best_error, self._error_scale = initial_error, 0.0
        residual_scale = np.sqrt(initial_error / dataset.sample_weight.sum())
        self._parameterization = Parameterization(
            network, groups - self._solved_groups, residual_scale
        )

    def run_iterations(self, record: Callable[[Network, float], bool]) -> float:
        """Pass the best network and its error to `record`, until that returns True or they stall.

        Returns the α in the last recorded error.
        """
        z, is_running = np.zeros(self._parameterization.size), True
        # One limit for the whole run, or BLAS's idle threads would spin after each iteration.
        with limit_blas_threads():
            while is_running:
                z, is_running = self._run_stage(z, record)
        return self._recorded_alpha

    def _run_stage(self, z: Array, record: Callable[[Network, float], bool]) -> tuple[Array, bool]:
        """Minimize at a fixed α. Return the final z, and whether to go on with a lowered α."""
        n_iterations, is_stopped, stage_alpha = 0, False, self._alpha
        self._error_scale = 0.0

        def finish_iteration(intermediate_result: OptimizeResult) -> None:
            nonlocal n_iterations, is_stopped
            n_iterations += 1
            # The line search ends at the point that it accepts, so that is the latest one.
            self._update_best(self._latest, intermediate_result.fun * self._error_scale)
            is_stopped = record(self._best, self._best_error)
            is_due = n_iterations % _PENALTY_UPDATE_INTERVAL == 0
            if is_stopped or (is_due and self._lower_alpha()):
                raise StopIteration

        if z.size:
            z = minimize(
                self._evaluate_objective,
                z,
                jac=True,
                method="L-BFGS-B",
                callback=finish_iteration,
                options=dict(_OPTIONS),
            ).x
        if self._solved_groups and not n_iterations:
            network = self._build_network(z)
            self._update_best(network, self._dataset.compute_error(network, self._alpha))
            is_stopped = record(self._best, self._best_error)
        return z, not is_stopped and (self._alpha < stage_alpha or self._lower_alpha())

    def _build_network(self, z: Array) -> Network:
        network = self._parameterization.build_network(z)
        if not self._solved_groups:
            return network
        return solve_output_layer(network, self._dataset, self._alpha, self._solved_groups)

    def _evaluate_objective(self, z: Array) -> tuple[float, Array]:
        """Return the error and its gradient at z, divided by the stage's first error."""
        self._latest = network = self._build_network(z)
        (weights, bias), dataset = network.output_layer, self._dataset
        loss = backpropagate(
            network.layer,
            weights,
            bias,
            dataset.X,
            dataset.Y,
            dataset.sample_weight,
            with_precision="covariance" in self._groups,
            polynomial=network.polynomial,
        )
        loss = replace(loss, weights=loss.weights + 2 * self._alpha * weights)
        error = loss.error + self._alpha * float(np.vdot(weights, weights))
        self._error_scale = scale = self._error_scale or error or 1.0
        return error / scale, self._parameterization.compute_gradient(z, network, loss) / scale

    def _update_best(self, network: Network, error: float) -> None:
        self._recorded_alpha = self._alpha
        # An ill-conditioned initial network, solved by QR, can beat its Cholesky solution.
        if error <= self._best_error:
            self._best, self._best_error = network, error

    def _lower_alpha(self) -> bool:
        """Adopt the estimate of α if it is substantially smaller, and report whether it was."""
        estimate = self._estimate_alpha(self._best) if self._estimate_alpha else self._alpha
        if not estimate * _MIN_PENALTY_REDUCTION < self._alpha:
            return False
        self._alpha, self._best_error = estimate, self._dataset.compute_error(self._best, estimate)
        return True
