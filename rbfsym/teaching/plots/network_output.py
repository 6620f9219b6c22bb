"""Plots of a network's output: a line over one feature, or filled contours over two."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from rbfsym.teaching.plots import style
from rbfsym.teaching.plots.axis_limits import (
    build_mesh,
    compute_network_limits,
    configure_axes,
    convert_to_input_units,
    get_feature_names,
)
from rbfsym.teaching.plots.sampling import UnitSelection, evaluate_on_mesh, validate_plot_data
from rbfsym.teaching.plots.scatter import (
    add_colorbar,
    get_scatter_style,
    is_categorical,
    plot_centers,
    plot_samples,
)
from rbfsym.teaching.plots.validation import NetworkLike, validate_network
from rbfsym.utils.typing import Array


def contours(
    network: NetworkLike,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    unit: UnitSelection = None,
    output: int = 0,
    limits: ArrayLike | None = None,
    levels: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a network's output over two features as filled contours, with the centers.

    Parameters
    ----------
    network : Network or fitted RBF estimator
        The network, which must have two features.
    X : array-like of shape (n_samples, 2), default=None
        The samples. The columns of a DataFrame label the axes.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs), default=None
        The class labels or targets.
    unit : int or "all", default=None
        The index of a hidden unit whose activation is plotted, or "all" for the maximum activation.
        If None, the network's output is plotted.
    output : int, default=0
        The index of the output to plot.
    limits : array-like of shape (2,) or (n_features, 2), default=None
        The axis limits (low, high), shared or for each feature. If None, they contain the centers
        and the samples.
    levels : array-like of shape (n_levels,), default=None
        The increasing contour levels. Fixed levels make subplots comparable. If None, they span the
        plotted values.
    ax : matplotlib.axes.Axes, default=None
        The axes to plot on. If None, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that contain the plot.

    Raises
    ------
    ValueError
        If `network` doesn't have two features, or `unit`, `output` or `limits` is invalid.
    """
    network = validate_network(network, 2)
    bounds = compute_network_limits(network, X, limits)
    mesh = build_mesh(bounds, 91)
    values, name = evaluate_on_mesh(network, mesh, unit, output)
    samples, targets = validate_plot_data(network, X, y, output)
    ax = style.get_plane_axes(ax)
    if levels is None:
        levels = MaxNLocator(16, steps=[1, 2, 2.5, 5, 10]).tick_values(values.min(), values.max())
    level_values = np.asarray(levels, dtype=float)
    is_clipped = values.min() < level_values[0] or values.max() > level_values[-1]
    # If the levels are near 0, center the color map on it, so that the color shows the sign.
    level_range = np.ptp(level_values)
    is_near_zero = level_values[0] <= level_range and level_values[-1] >= -level_range
    white_level = 0 if is_near_zero else level_values.mean()
    contour = ax.contourf(
        *np.unstack(mesh, axis=-1),
        values,
        level_values,
        cmap="RdBu_r",
        norm=CenteredNorm(white_level, 1.3 * abs(level_values - white_level).max()),
        extend="both" if is_clipped else "neither",
    )
    add_colorbar(ax, contour, name)
    if samples is not None:
        if targets is None or is_categorical(targets):
            plot_samples(ax, samples, targets)
            for collection in ax.collections[1:]:  # Outline them against similar colors.
                collection.set(edgecolor="white", linewidth=0.7)
        else:
            options = get_scatter_style(len(samples) // 2 + 1)  # Large, to show their color.
            options.update(
                edgecolors=style.DARK, linewidths=0.6, cmap=contour.cmap, norm=contour.norm
            )
            ax.scatter(samples[:, 0], samples[:, 1], c=targets, **options)
    plot_centers(ax, convert_to_input_units(network))
    return configure_axes(ax, bounds, X)


def fit(
    network: NetworkLike,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    units: bool = True,
    truth: Callable[[Array], ArrayLike] | None = None,
    output: int = 0,
    limits: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a network's output over one feature, with the samples.

    Parameters
    ----------
    network : Network or fitted RBF estimator
        The network, which must have one feature.
    X : array-like of shape (n_samples, 1), default=None
        The samples.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs), default=None
        The targets.
    units : bool, default=True
        Whether to plot the weighted activation of each hidden unit.
    truth : callable, default=None
        A reference function of x to plot for comparison.
    output : int, default=0
        The index of the output to plot.
    limits : array-like of shape (2,) or (n_features, 2), default=None
        The axis limits (low, high), shared or for each feature. If None, they contain the centers
        and the samples.
    ax : matplotlib.axes.Axes, default=None
        The axes to plot on. If None, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that contain the plot.

    Raises
    ------
    ValueError
        If `network` doesn't have one feature, or `output` or `limits` is invalid.
    """
    network = validate_network(network, 1)
    low, high = compute_network_limits(network, X, limits)[0]
    x = np.linspace(low, high, 601)
    values, name = evaluate_on_mesh(network, x[:, None], None, output)
    samples, targets = validate_plot_data(network, X, y, output)
    ax = style.get_axes(ax)
    if units:
        weighted_activations = network.hidden(x[:, None]) * network.output_layer[0][:, output]
        unit_lines = ax.plot(x, weighted_activations, color=style.GRAY, linewidth=1, gid="unit")
        unit_lines[0].set_label("weighted units")
    if truth is not None:
        ax.plot(x, truth(x), label="truth", **style.get_line_style(2))
    ax.plot(x, values, label=name, gid="output", **style.get_line_style(0))
    if samples is not None and targets is not None:
        options = get_scatter_style(len(samples), max_size=55)
        ax.scatter(
            samples, targets, color=style.get_color(1), label="samples", gid="samples", **options
        )
    ax.margins(x=0)
    if units:  # Large activations that cancel would otherwise dominate the vertical range.
        visible_values = np.append(values, [] if targets is None else targets)
        margin = 1.5 * (np.ptp(visible_values) or abs(visible_values).max() or 1)
        y_range = visible_values.min() - margin, visible_values.max() + margin
        ax.set_ylim(tuple(np.clip(ax.get_ylim(), *y_range)))
    style.add_legend(ax)
    return style.label_axes(ax, get_feature_names(X, 1)[0], "f(x)" if targets is None else "y")
