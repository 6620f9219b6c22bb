"""An asinh transform for each long-tailed column, which makes it approximately normal."""

import numpy as np
from scipy.special import ndtri

from rbfsym.engine.input_transform import AsinhTransform
from rbfsym.estimators.selection.config import CONFIG
from rbfsym.utils.typing import Array

# A column is long-tailed if its 1st or 99th percentile is further from its median than this
# multiple of its middle 80%, and the correlation of its normal Q-Q plot is below this value.
# A normal column has 0.9 and 1, and a uniform one 0.6 and 0.98.
_MIN_TAIL_RATIO, _MAX_NORMALITY = 0.8, 0.96
_MIN_GAP_RATIO = 50  # for a discrete column: its range over the smallest gap between levels
_RELATIVE_SCALES = np.logspace(0, -4, 9)


def fit_tail_transform(X: Array) -> AsinhTransform | None:
    """Return the transform with the straightest Q-Q plots, or None if no column is long-tailed.

    The location is the minimum or the maximum for a skewed column, and else the median.
    """
    levels = np.linspace(0.01, 0.99, 99)  # a single outlier is no tail
    percentiles = np.quantile(X, levels, axis=0)
    normal_scores = ndtri(levels)

    def compute_normality(values: Array) -> Array:
        deviations = values - values.mean(axis=0)
        deviations /= abs(deviations).max(axis=0).clip(np.finfo(float).tiny)
        norms = np.linalg.norm(deviations, axis=0).clip(1) * np.linalg.norm(normal_scores)
        correlations: Array = np.tensordot(normal_scores, deviations, 1) / norms
        return correlations

    ranges = percentiles[89] - percentiles[9]
    tails = abs(percentiles[[0, -1]] - percentiles[49])
    sorted_gaps = np.diff(np.sort(X, axis=0), axis=0)
    min_gaps = sorted_gaps.min(axis=0, where=sorted_gaps > 0, initial=np.inf)
    is_wide = np.where(
        np.count_nonzero(sorted_gaps, axis=0) < CONFIG.max_discrete_levels,
        # One side of an indicator is no tail. Levels on a geometric scale, such as doses, are one.
        (tails.mean(axis=0) > _MIN_TAIL_RATIO * ranges) | (ranges / _MIN_GAP_RATIO > min_gaps),
        tails.max(axis=0) > _MIN_TAIL_RATIO * ranges,
    )
    is_nonnormal = compute_normality(percentiles) < _MAX_NORMALITY
    columns = np.flatnonzero((ranges > 1e-140) & is_wide & is_nonnormal)
    if not columns.size:
        return None
    percentiles = percentiles[:, columns]
    locations = np.repeat(
        [X.min(axis=0)[columns], percentiles[49], X.max(axis=0)[columns]],
        len(_RELATIVE_SCALES),
        axis=0,
    )
    scales = np.tile(np.outer(_RELATIVE_SCALES, ranges[columns]), (3, 1))
    normality = compute_normality(np.arcsinh((percentiles[:, None] - locations) / scales))
    best = normality.argmax(axis=0), np.arange(len(columns))
    return AsinhTransform(columns.tolist(), locations[best], scales[best].clip(max=1e150))
