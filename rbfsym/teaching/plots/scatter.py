"""Scatter plots of samples and centers, and each unit's contour r = σ."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from rbfsym.teaching.plots import style
from rbfsym.teaching.plots.axis_limits import (
    compute_ellipse_transforms,
    compute_network_limits,
    compute_padded_limits,
    configure_new_axes,
    convert_to_input_units,
)
from rbfsym.teaching.plots.validation import NetworkLike, validate_network, validate_points
from rbfsym.utils.typing import Array
from rbfsym.utils.validation import validate_array

_MAX_CLASSES = 20


def points(
    X: ArrayLike,
    y: ArrayLike | None = None,
    centers: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Plot samples by class or target value, and centers as black crosses.

    Parameters
    ----------
    X : array-like of shape (n_samples, 2)
        The samples. The columns of a DataFrame label the axes.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs), default=None
        The class labels or targets.
    centers : array-like of shape (n_centers, 2), default=None
        The centers.
    ax : matplotlib.axes.Axes, default=None
        The axes to plot on. If None, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that contain the plot.

    Raises
    ------
    ValueError
        If `X` or `centers` doesn't have two features, or `y` has the wrong length.
    """
    samples = validate_points(X)
    center_points = samples[:0] if centers is None else validate_points(centers, "centers")
    labels = validate_labels(y, len(samples))
    ax = style.get_plane_axes(ax)
    plot_samples(ax, samples, labels)
    if len(center_points):
        plot_centers(ax, center_points)
    add_shared_legend(ax)
    return configure_new_axes(ax, compute_padded_limits(np.vstack([samples, center_points])), X)


def units(network: NetworkLike, *, ax: Axes | None = None) -> Axes:
    """Plot each center with its contour r = σ: a circle, or the ellipse of its covariance.

    Parameters
    ----------
    network : Network or fitted RBF estimator
        The network, which must have two features.
    ax : matplotlib.axes.Axes, default=None
        The axes to plot on. If None, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that contain the plot.

    Raises
    ------
    ValueError
        If `network` doesn't have two features.
    """
    network = validate_network(network, 2)
    ax = style.get_plane_axes(ax)
    angles = np.linspace(0, 2 * np.pi, 121)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    radius_contours = network.centers[:, None] + circle @ compute_ellipse_transforms(network).mT
    line_width = 1.5 if len(radius_contours) <= 12 else 0.6
    ax.add_collection(
        LineCollection(
            list(convert_to_input_units(network, radius_contours)),
            colors=style.DARK,
            linewidths=line_width,
            linestyles="--",
            gid="radius contours",
        ),
        autolim=False,
    )
    plot_centers(ax, convert_to_input_units(network))
    return configure_new_axes(ax, compute_network_limits(network, None))


def validate_labels(y: ArrayLike | None, n_samples: int) -> Array | None:
    """Return one label or value for each sample; multi-output rows are reduced by argmax."""
    if y is None:
        return None
    labels = np.asarray(y)
    if labels.ndim not in (1, 2) or len(labels) != n_samples:
        raise ValueError(
            f"y must have a label or a row for each of the {n_samples} samples, "
            f"not shape {labels.shape}"
        )
    if labels.dtype.kind == "f":
        validate_array(labels, "y")
    return labels.ravel() if labels.size == n_samples else labels.argmax(axis=1)


def is_categorical(labels: Array) -> bool:
    """Return whether `labels` are non-numeric, binary, or at most `_MAX_CLASSES` integers."""
    if labels.dtype.kind not in "fiu":
        return True
    values = np.unique(labels)
    return len(values) <= 2 or (len(values) <= _MAX_CLASSES and bool((values % 1 == 0).all()))


def get_scatter_style(n_points: int, max_size: float = 130) -> dict[str, Any]:
    """Return marker options for `n_points`; many markers get no outline, which triples PNG size."""
    size = float(np.clip(2500 / n_points, 14, max_size))
    return {"s": size, "edgecolors": "white", "linewidths": 1 if n_points <= 60 else 0, "zorder": 3}


def plot_samples(ax: Axes, X: Array, labels: Array | None, classes: Array | None = None) -> None:
    """Plot `X`, with a marker for each of `classes` or a color scale for continuous `labels`."""
    # In a small dataset samples are often centers, and must remain visible behind the crosses.
    options = get_scatter_style(len(X), max_size=230 if len(X) <= 8 else 110)
    if labels is None:
        ax.scatter(X[:, 0], X[:, 1], color=style.get_color(0), gid="samples", **options)
    elif classes is None and not is_categorical(labels):
        markers = ax.scatter(X[:, 0], X[:, 1], c=labels, cmap="viridis", gid="samples", **options)
        add_colorbar(ax, markers, "y")
    else:
        for i, value in enumerate(np.unique(labels) if classes is None else classes):
            formatter = style.format_number if isinstance(value, float) else style.escape_mathtext
            name = formatter(value)
            options |= {"color": style.get_color(i), "marker": style.get_marker(i), "label": name}
            ax.scatter(X[labels == value, 0], X[labels == value, 1], gid="samples", **options)


def plot_centers(ax: Axes, centers: Array) -> None:
    """Plot `centers` as black crosses."""
    size = float(np.clip(2500 / len(centers), 25, 85))
    options = get_scatter_style(1, size)
    options.update(zorder=5, linewidths=0.8, marker="X", color="black")
    ax.scatter(centers[:, 0], centers[:, 1], label="center", gid="centers", **options)


def add_shared_legend(ax: Axes) -> None:
    """Add a legend outside `ax`, and remove other subplots' legends that it makes redundant."""
    names = set(ax.get_legend_handles_labels()[1])
    for other_ax in ax.figure.axes:
        if (legend := other_ax.get_legend()) and {t.get_text() for t in legend.texts} <= names:
            legend.remove()
    style.add_legend(ax, outside=True)


def add_colorbar(ax: Axes, image: Any, name: str) -> None:
    """Add a color bar for `image` to the right of `ax`."""
    bar: Any = ax.figure.colorbar(
        image, cax=ax.inset_axes((1.03, 0, 0.045, 1)), ticks=MaxNLocator(5, steps=[1, 2, 5, 10])
    )
    bar.set_ticks([tick for tick in bar.get_ticks() if bar.vmin <= tick <= bar.vmax])
    bar.set_label(name, fontsize=style.LARGE_FONT)
    bar.ax.tick_params(labelsize=style.SMALL_FONT)
