"""Validation of users' arrays and options. Each error names the parameter, value and remedy."""

import numbers
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.sparse import issparse

from rbfsym.utils.typing import Array
lazy from rbfsym.utils.parallel import limit_blas_threads

MAX_MAGNITUDE = 1e150
"""Upper limit on input values: the square of a larger number is close to overflow."""

_MAX_EXACT_INTEGER = 2**53  # float64 represents every integer up to this one
_MAX_RELATIVE_ROUNDING = 1e-6
_MAX_SERIAL_BLAS_SIZE = 10_000  # OpenBLAS computes a longer dot product on several threads.


class RaggedArrayError(ValueError):
    """A nested sequence has rows of different lengths."""


def validate_array(
    values: ArrayLike,
    name: str,
    length_scale: ArrayLike | None = None,
    max_magnitude: float = MAX_MAGNITUDE,
) -> Array:
    """Return `values` as a non-empty array of finite real numbers, without copying an array.

    `length_scale` is passed to `validate_integer_precision`.
    """
    array = values if type(values) is np.ndarray else _convert_to_array(values, name)
    if array.dtype.kind not in "fiub":
        array = _convert_objects(array, values, name)
    if array.size == 0:
        raise ValueError(f"{name} is empty, with shape {array.shape}: pass at least one value")
    if array.dtype.kind == "f" and not _is_in_range(array, max_magnitude):
        index = np.unravel_index(np.argmin(abs(array.astype(float)) <= max_magnitude), array.shape)
        value, remedy = array[index], f"rescale {name} to below {max_magnitude:g}"
        if not np.isfinite(value):
            value, remedy = "NaN" if np.isnan(value) else "infinity", "drop or impute such values"
        raise ValueError(f"{name} contains {value}{_format_index(index, values)}: {remedy}")
    validate_integer_precision(values, array, name, length_scale)
    return array


def validate_integer_precision(
    values: Any, array: Array, name: str, length_scale: ArrayLike | None
) -> None:
    """Raise ValueError if rounding the integers in `values` to float64 would alter distances.

    `array` is `values` as `validate_array` returns it. The rounding error is compared with
    `length_scale`, a scalar or one value per column, which defaults to each column's range.
    """
    if not array.ndim or (array is values and array.dtype.char in "efd"):  # float16 to float64
        return
    if float(array.min()) > -_MAX_EXACT_INTEGER and float(array.max()) < _MAX_EXACT_INTEGER:
        return
    columns = array.reshape(len(array), -1)
    low, high = columns.min(axis=0).astype(float), columns.max(axis=0).astype(float)
    if np.size(length_scale) not in (1, len(low)):  # type: ignore[arg-type]
        return  # The caller reports the wrong number of columns.
    scales = np.broadcast_to(high - low if length_scale is None else length_scale, len(low))
    magnitudes, tolerances = np.maximum(-low, high), _MAX_RELATIVE_ROUNDING * scales
    is_at_risk = (magnitudes >= _MAX_EXACT_INTEGER) & (np.spacing(magnitudes) / 2 > tolerances)
    if not is_at_risk.any():
        return
    # A table that mixes integers and floats has been rounded already, so go back to the source.
    originals = np.asarray(values.astype(object) if hasattr(values, "iloc") else values, object)
    for column in np.flatnonzero(is_at_risk):
        entries = originals.reshape(columns.shape)[:, column]
        if length_scale is None and (entries == entries[0]).all():
            continue
        for row, value in enumerate(entries):
            error = abs(int(value) - int(float(value)))
            if error > tolerances[column]:
                index = np.unravel_index(row * len(low) + column, array.shape)
                raise ValueError(
                    f"{name} contains the integer {value}{_format_index(index, values)}, which "
                    f"loses its last digits in float64 (an error of {error}): subtract a common "
                    "offset, such as the earliest timestamp, from the integers"
                )


def validate_samples(
    X: ArrayLike,
    name: str = "X",
    n_features: int | None = None,
    feature_names: Sequence[str] | None = None,
    length_scale: ArrayLike | None = None,
) -> Array:
    """Return `X` as an array of shape (n_samples, n_features).

    If `X` has column names, they must equal `feature_names`, in the same order.
    """
    names = feature_names and get_feature_names(X)
    if feature_names and names and names != tuple(feature_names):
        raise ValueError(
            f"{name} has the columns {list(names)!r:.200}, but the feature names are "
            f"{list(feature_names)!r:.200}: select those columns, in the same order"
        )
    array = validate_array(X, name, length_scale)
    if array.ndim != 2:
        raise ValueError(
            f"{name} must have the shape (n_samples, n_features), not {array.shape}: use "
            "reshape(-1, 1) for a single feature, or reshape(1, -1) for a single sample"
        )
    if n_features is not None and array.shape[1] != n_features:
        raise ValueError(
            f"{name} has {array.shape[1]} columns, but {n_features} are expected: "
            "pass one column for each feature"
        )
    return array


def get_feature_names(X: object) -> tuple[str, ...] | None:
    """Return the column names of a data frame, or None if no column label is a string."""
    columns = getattr(X, "columns", ())
    return tuple(map(str, columns)) if any(isinstance(label, str) for label in columns) else None


def validate_targets(y: ArrayLike, n_samples: int) -> Array:
    """Return `y` as an array of shape (n_samples,) or (n_samples, n_outputs)."""
    return validate_output_rows(y, "y", n_samples, "sample in X")


def validate_output_rows(values: ArrayLike, name: str, n_rows: int, row_name: str) -> Array:
    """Return `values` as an array of shape (n_rows,) or (n_rows, n_outputs)."""
    array = validate_array(values, name)
    if array.ndim not in (1, 2) or len(array) != n_rows:
        raise ValueError(
            f"{name} must have the shape ({n_rows},) or ({n_rows}, n_outputs), one row for each "
            f"{row_name}, not {array.shape}"
        )
    return array


def validate_radii(radii: ArrayLike, n_centers: int) -> Array:
    """Return positive radii of shape (n_centers,), broadcasting a scalar."""
    array = validate_array(radii, "radii").astype(float)
    if array.shape not in ((), (n_centers,)):
        raise ValueError(
            f"radii must be one number or {n_centers}, one for each center, not shape {array.shape}"
        )
    if array.min() < 1 / MAX_MAGNITUDE:
        raise ValueError(
            f"radii must be positive (at least {1 / MAX_MAGNITUDE:g}), but one is {array.min():g}"
        )
    return np.full(n_centers, array)


def validate_sample_weight(sample_weight: ArrayLike | None, n_samples: int) -> Array:
    """Return non-negative weights of shape (n_samples,); None gives ones."""
    if sample_weight is None:
        return np.broadcast_to(1.0, n_samples)
    array = validate_array(sample_weight, "sample_weight").astype(float, copy=False)
    if array.shape != (n_samples,):
        raise ValueError(
            f"sample_weight must have the shape ({n_samples},), one for each sample, "
            f"not {array.shape}"
        )
    if array.min() < 0 or array.max() == 0:
        raise ValueError(
            "sample_weight must not be negative, nor all zero, but ranges from "
            f"{array.min():g} to {array.max():g}"
        )
    return array


def validate_positive(value: Any, name: str, *, allow_zero: bool = False) -> float:
    """Return `value` as a finite positive float, optionally accepting 0."""
    number = validate_array(value, name)
    if number.ndim or number < 0 or (number == 0 and not allow_zero):
        expected = "a number ≥ 0" if allow_zero else "a positive number"
        raise ValueError(f"{name} must be {expected}, not {value!r}")
    return float(number)


def validate_integer(value: Any, name: str, min_value: int = 1) -> int:
    """Return `value` as an int that is not below the given minimum."""
    if not isinstance(value, numbers.Integral) or isinstance(value, bool):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if int(value) < min_value:
        raise ValueError(f"{name} must be at least {min_value}, not {value}")
    return int(value)


def validate_boolean(value: Any, name: str) -> bool:
    """Return `value` if it is True or False."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def validate_smoothing(smoothing: ArrayLike, n_samples: int) -> Array:
    """Return non-negative values of shape (n_samples,), broadcasting a scalar."""
    array = validate_array(smoothing, "smoothing").astype(float)
    if array.shape not in ((), (n_samples,)) or array.min() < 0:
        raise ValueError(
            f"smoothing must be a number ≥ 0, or one for each of the {n_samples} samples, but has "
            f"the shape {array.shape} and the minimum {array.min():g}"
        )
    return np.full(n_samples, array)


def validate_option[T](value: T, name: str, options: Collection[object]) -> T:
    """Return `value` if it is one of `options`."""
    if not isinstance(value, str | None) or value not in options:
        raise ValueError(
            f"{name}={value!r} is unknown: choose from {', '.join(map(repr, options))}"
        )
    return value


def get_result_dtype(*arrays: Array) -> type[np.floating]:
    """Return float32 if all the arrays are float32, and otherwise float64."""
    for array in arrays:
        if array.dtype.char != "f":
            return np.float64
    return np.float32


def copy_read_only(array: ArrayLike) -> Array:
    """Return a read-only, C-contiguous float64 copy."""
    copy = np.array(array, dtype=float, order="C")
    copy.flags.writeable = False
    return copy


def _is_in_range(array: Array, max_magnitude: float) -> bool:
    # The sum of squares bounds every entry, and takes only one pass.
    if array.itemsize == 8 and array.flags.c_contiguous and _sum_squares(array) <= MAX_MAGNITUDE:
        return True
    # Two reductions need no temporary array, and NaN fails both comparisons.
    low, high = np.minimum.reduce(array, None), np.maximum.reduce(array, None)
    return float(low) >= -max_magnitude and float(high) <= max_magnitude


def _sum_squares(array: Array) -> Any:
    if array.size <= _MAX_SERIAL_BLAS_SIZE:
        return np.vdot(array, array)
    with limit_blas_threads():  # BLAS's threads would keep spinning, and slow down the engine's.
        return np.vdot(array, array)


def _convert_to_array(values: Any, name: str) -> Array:
    if hasattr(values, "nnz") and issparse(values):
        raise TypeError(f"{name} is a sparse matrix: pass {name}.toarray()")
    if hasattr(values, "mask") and np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values: drop or impute them")
    try:
        return np.asarray(values)
    except ValueError:
        raise RaggedArrayError(f"{name} is ragged: give every row the same length") from None


def _convert_objects(array: Array, source: Any, name: str) -> Array:
    """Convert mixed tables, fractions and SymPy numbers to float64; reject other entries."""
    if array.dtype.kind in "mM":
        raise TypeError(f"{name} holds dates or durations: convert them to numbers, such as days")
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must be real")
    if array.dtype.kind != "O":
        array = np.asarray(source, dtype=object)  # NumPy has converted the numbers to text too.
    if all(issubclass(kind, numbers.Real) for kind in set(map(type, array.flat))):
        return array.astype(float)
    converted = np.empty(array.shape)
    for index, value in np.ndenumerate(array):
        try:
            if isinstance(value, str | bytes | np.complexfloating):
                raise ValueError
            converted[index] = float(value)
        except TypeError, ValueError:
            entry = f"{value!r:.40}{_format_index(index, source)}"
            if isinstance(value, str | bytes):
                raise ValueError(
                    f"{name} contains the text {entry}: encode it as numbers, or drop it"
                ) from None
            raise TypeError(
                f"{name} contains {entry}, but the argument must be a real number (not a string "
                "or a missing number): impute or drop it"
            ) from None
    return converted


def _format_index(index: tuple[Any, ...], source: Any) -> str:
    if len(index) != 2:
        return f" at position {', '.join(map(str, index))}" if index else ""
    row, column = index
    label = repr(source.columns[int(column)]) if hasattr(source, "columns") else column
    return f" in column {label}, row {row}"
