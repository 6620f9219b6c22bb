"""Plots of the error, the centers and the radii during training."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from rbfsym.engine.network import Network
from rbfsym.engine.train import Run, train
from rbfsym.teaching.plots import scatter, style
from rbfsym.teaching.plots.axis_limits import (
    compute_network_limits,
    compute_padded_limits,
    configure_axes,
    convert_to_input_units,
)
from rbfsym.teaching.plots.charts import curves
from rbfsym.teaching.plots.validation import validate_network, validate_points
from rbfsym.utils.typing import Array

type ErrorHistory = Run | ArrayLike
_MAX_LEGEND_ENTRIES = 10


def history(network: Network, X: ArrayLike, y: ArrayLike, **options: Any) -> list[Network]:
    """Train a network and record it after each iteration.

    Parameters
    ----------
    network : Network
        The initial network.
    X : array-like of shape (n_samples, n_features)
        The training samples.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs)
        The targets.
    **options : dict
        Keyword arguments for `rbfsym.train`.

    Returns
    -------
    list of Network
        The initial network, followed by the network after each iteration.
    """
    networks = [network]
    train(network, X, y, callback=lambda trained, _: networks.append(trained), **options)
    return networks


def errors(
    runs: ErrorHistory | Mapping[str, ErrorHistory],
    *,
    xlabel: str = "epoch",
    ax: Axes | None = None,
) -> Axes:
    """Plot the training error against the iteration, on a logarithmic scale.

    Parameters
    ----------
    runs : Run, array-like, or mapping of str to either
        The result of `rbfsym.train` or a sequence of errors, or several of them by name.
    xlabel : str, default="epoch"
        The label of the horizontal axis.
    ax : matplotlib.axes.Axes, default=None
        The axes to plot on. If None, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that contain the plot.
    """
    run_by_name = runs if isinstance(runs, Mapping) else {"": runs}
    series = {
        name: run.errors if isinstance(run, Run) else run for name, run in run_by_name.items()
    }
    return curves(None, series, xlabel, "error", log="y", ax=ax)


def learning(
    networks: Sequence[Network],
    tasks: Mapping[str, tuple[ArrayLike, ArrayLike]],
    *,
    xlabel: str = "epoch",
    ax: Axes | None = None,
) -> Axes:
    """Plot learning curves: the squared error per sample on each dataset.

    Parameters
    ----------
    networks : sequence of Network
        The network at each iteration, as returned by `history`.
    tasks : mapping of str to tuple
        The datasets by name, as in ``{"test": (X, y)}``.
    xlabel : str, default="epoch"
        The label of the horizontal axis.
    ax : matplotlib.axes.Axes, default=None
        The axes to plot on. If None, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that contain the plot.

    Raises
    ------
    TypeError
        If `networks` is not a non-empty sequence of networks.
    """
    networks = _validate_history(networks)
    series = {}
    for name, (X, y) in tasks.items():
        residuals = (network.compute_residuals(X, y) for network in networks)
        series[name] = [(values**2).sum() / len(values) for values in residuals]
    return curves(None, series, xlabel, "mean squared error", log="y", ax=ax)


def center_paths(
    networks: Sequence[Network],
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    xlabel: str = "epoch",
    ax: Axes | None = None,
) -> Axes:
    """Plot the trajectory of each center during training.

    With two features, the trajectories lie in the plane, with the final contours r = σ. With one
    feature, they are plotted against the iteration.

    Parameters
    ----------
    networks : sequence of Network
        The network at each iteration, as returned by `history`.
    X : array-like of shape (n_samples, 2), default=None
        The samples. The columns of a DataFrame label the axes.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs), default=None
        The class labels or targets.
    xlabel : str, default="epoch"
        The label of the iteration axis, if there is one feature.
    ax : matplotlib.axes.Axes, default=None
        The axes to plot on. If None, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that contain the plot.

    Raises
    ------
    ValueError
        If the networks have more than two features.
    """
    networks = _validate_history(networks)
    paths = np.stack(list(map(convert_to_input_units, networks)), axis=1)
    if paths.shape[2] == 1:
        return _plot_trajectories(paths[..., 0], "c", xlabel, "center", ax)
    final_network = validate_network(networks[-1], 2)
    visited = np.vstack([*paths, compute_network_limits(final_network, X).T])
    ax = configure_axes(style.get_plane_axes(ax), compute_padded_limits(visited, 0.02), X)
    if X is not None:
        samples = validate_points(X)
        labels = scatter.validate_labels(y, len(samples))
        has_classes = labels is not None and scatter.is_categorical(labels)
        scatter.plot_samples(ax, samples, labels if has_classes else None)
        for collection in ax.collections:
            collection.set_alpha(0.45)
    plot_center_trajectories(ax, networks)
    scatter.units(final_network, ax=ax)
    scatter.add_shared_legend(ax)
    return ax


def radius_paths(
    networks: Sequence[Network], *, xlabel: str = "epoch", ax: Axes | None = None
) -> Axes:
    """Plot each radius against the iteration.

    Parameters
    ----------
    networks : sequence of Network
        The network at each iteration, as returned by `history`.
    xlabel : str, default="epoch"
        The label of the horizontal axis.
    ax : matplotlib.axes.Axes, default=None
        The axes to plot on. If None, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that contain the plot.

    Raises
    ------
    TypeError
        If `networks` is not a non-empty sequence of networks.
    """
    radii = np.column_stack([network.radii for network in _validate_history(networks)])
    return _plot_trajectories(radii, "σ", xlabel, "radius", ax)


def plot_center_trajectories(ax: Axes, networks: Sequence[Network]) -> None:
    """Plot each center's trajectory in the plane, and mark its initial position."""
    for path in np.stack(list(map(convert_to_input_units, networks)), axis=1):
        ax.plot(*path.T, color="black", linewidth=1.8, zorder=4, gid="path")
    x, y = convert_to_input_units(networks[0]).T
    ax.scatter(x, y, s=45, color="white", edgecolors="black", zorder=4, label="start")


def _plot_trajectories(
    paths: Array, letter: str, xlabel: str, ylabel: str, ax: Axes | None
) -> Axes:
    # Matplotlib's legend skips labels that start with an underscore.
    prefix = letter if len(paths) <= _MAX_LEGEND_ENTRIES else "_"
    series = {style.format_subscript(prefix, i): path for i, path in enumerate(paths)}
    return curves(None, series, xlabel, ylabel, ax=ax)


def _validate_history(networks: Sequence[Network]) -> list[Network]:
    if not isinstance(networks, Sequence) or not networks:
        raise TypeError(
            f"networks must be a non-empty list, as from plots.history; got {networks!r:.60}"
        )
    return [validate_network(network) for network in networks]
