"""Axis limits, as (low, high) arrays of shape (n_features, 2)."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from rbfsym.engine.network import Network
from rbfsym.teaching.plots.style import escape_mathtext, format_subscript, label_axes
from rbfsym.utils.typing import Array
from rbfsym.utils.validation import validate_array, validate_samples


def convert_to_input_units(network: Network, points: Array | None = None) -> Array:
    """Undo the network's input transform on `points`, which default to its centers."""
    points = network.centers if points is None else points
    return network.input_transform.invert(points) if network.input_transform else points


def compute_ellipse_transforms(network: Network) -> Array:
    """Return σ·L for each unit, where Σ = L·Lᵀ, which maps the unit circle to the contour r = σ."""
    L = network.layer.metric.cholesky_factor
    if L is None or L.ndim == 1:
        L = np.eye(network.centers.shape[1]) * (1 if L is None else L)
    scaled: Array = network.radii[:, None, None] * L
    return scaled


def compute_padded_limits(points: Array, margin: float = 0.1) -> Array:
    """Return the bounding box of `points`, padded by the fraction `margin` of each range.

    A constant feature is given the range of the widest feature.
    """
    low, high = points.min(axis=0), points.max(axis=0)
    max_range = (high - low).max() or max(1.0, 1e-9 * abs(high).max())
    padding = np.where(high > low, margin * (high - low), max_range / 2)
    return np.column_stack([low - padding, high + padding])


def compute_network_limits(
    network: Network, X: ArrayLike | None, limits: ArrayLike | None = None
) -> Array:
    """Return `limits` if given, or else limits that contain the centers and the samples."""
    n_features = network.centers.shape[1]
    if limits is not None:
        return validate_limits(limits, n_features)
    half_widths = np.median(np.linalg.norm(compute_ellipse_transforms(network), axis=2), axis=0)
    samples = None if X is None else validate_samples(X, n_features=n_features)
    centers = convert_to_input_units(network)
    points = centers if samples is None else np.vstack([samples, centers])
    low, high = points.min(axis=0), points.max(axis=0)
    padding = 3 * half_widths
    if samples is not None:  # With few samples, the padding shows each unit's full extent.
        max_padding = (high - low) * np.clip(3 / len(samples), 0.08, 0.75)
        padding = np.where(high > low, np.clip(padding, 0.08 * (high - low), max_padding), padding)
    return np.column_stack([low - padding, high + padding])


def validate_limits(limits: ArrayLike, n_features: int) -> Array:
    """Return `limits` broadcast to shape (n_features, 2)."""
    bounds = validate_array(limits, "limits").astype(float)
    if bounds.shape not in ((2,), (n_features, 2)) or (np.diff(bounds) <= 0).any():
        raise ValueError(
            f"limits must be (low, high) with low < high, or one such pair for each of "
            f"{n_features} features; got {bounds.tolist()}"
        )
    return np.full((n_features, 2), bounds)


def build_mesh(bounds: Array, resolution: int) -> Array:
    """Return a uniform grid over `bounds`, of shape (resolution, resolution, 2)."""
    return np.stack(np.meshgrid(*np.linspace(bounds[:, 0], bounds[:, 1], resolution).T), axis=-1)


def get_feature_names(X: Any, n_features: int) -> list[str]:
    """Return the column names of a DataFrame, or else x, or x₁, x₂, …."""
    if hasattr(X, "columns"):
        return [escape_mathtext(column) for column in X.columns]
    return ["x"] if n_features == 1 else [format_subscript("x", i) for i in range(n_features)]


def configure_axes(ax: Axes, bounds: Array, X: Any = None) -> Axes:
    """Set limits and labels, with equal scaling unless the ranges differ by a factor of 3."""
    ax.set(xlim=bounds[0], ylim=bounds[1])
    width, height = np.diff(bounds).ravel()
    ax.set_aspect("equal" if 1 / 3 < width / height < 3 else "auto")
    ax.locator_params(nbins=5)
    xlabel, ylabel = get_feature_names(X, 2)
    return label_axes(ax, xlabel, ylabel)


def configure_new_axes(ax: Axes, bounds: Array, X: Any = None) -> Axes:
    """Call `configure_axes`, unless an earlier plot has already configured `ax`."""
    return ax if ax.get_xlabel() else configure_axes(ax, bounds, X)
