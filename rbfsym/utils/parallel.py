"""Splitting of samples into cache-sized blocks, and execution of the blocks on threads."""

import operator
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, reduce
from typing import Any, ClassVar

import numpy as np
import scipy.linalg  # noqa: F401  (loads SciPy's BLAS, so that the controller finds it too)
from threadpoolctl import LibController, ThreadpoolController

from rbfsym.utils.exponential import USE_BLOSC2

# A block of this many entries fits the cache. Smaller ones make the threads contend for the GIL,
# which each call of Blosc2 holds for longer than NumPy does.
_TARGET_BLOCK_ENTRIES = 200_000 if USE_BLOSC2 else 100_000
_MAX_BLOCK_ENTRIES = 2_000_000
# Fixed, so that sums are identical, bit for bit, on any number of threads up to this one.
_N_PARTITIONS = 8

type Terms = tuple[Any, ...]

# glibc returns free memory to the system above twice the largest allocation freed so far (see
# M_MMAP_THRESHOLD in mallopt(3)). Without this one, which is never written to, each block's
# temporary arrays could cause page faults that take three times as long as the arithmetic.
np.empty(_MAX_BLOCK_ENTRIES)


def compute_block_size(n_columns: int, n_terms: int = 0) -> int:
    """Compute the rows per block of a matrix whose entries are each a sum of `n_terms` products.

    With many terms the product is compute-bound, and runs faster on more rows than fit the cache.
    """
    block_rows = max(
        _TARGET_BLOCK_ENTRIES // max(n_columns, n_terms, 12), 16, min(4 * n_terms, 512)
    )
    return max(1, min(block_rows, _MAX_BLOCK_ENTRIES // max(n_columns, n_terms)))


def run_blocks(function: Callable[[slice], object], n_rows: int, block_rows: int) -> None:
    """Call `function` on each block of at most `block_rows` rows, in any order."""
    fold_blocks(lambda _, rows: function(rows), n_rows, block_rows)


def accumulate_blocks(
    function: Callable[[slice], Terms],
    n_rows: int,
    block_rows: int,
    n_partitions: int = _N_PARTITIONS,
) -> Terms:
    """Sum the tuples that `function` returns for the blocks, elementwise and in place."""

    def add_terms(totals: Terms | None, terms: Terms) -> Terms:
        return terms if totals is None else tuple(map(operator.iadd, totals, terms, strict=True))

    partial_sums: list[Terms] = fold_blocks(
        lambda totals, rows: add_terms(totals, function(rows)), n_rows, block_rows, n_partitions
    )
    return reduce(add_terms, partial_sums)


def fold_blocks[T](
    step: Callable[[T | None, slice], T],
    n_rows: int,
    block_rows: int,
    n_partitions: int = _N_PARTITIONS,
) -> list[T]:
    """Assign the blocks to partitions round-robin, and fold each with `step` from None."""
    if n_rows <= block_rows:
        return [step(None, slice(0, n_rows))]
    n_blocks = -(-n_rows // block_rows)
    n_blocks += n_blocks % 2 if n_blocks < n_rows else 0  # so that two cores finish together
    results: dict[int, T] = {}
    stop = threading.Event()

    def run_partitions() -> None:
        try:
            for partition in pending:
                for block in range(partition, n_blocks, n_partitions):
                    if stop.is_set():
                        return
                    rows = slice(block * n_rows // n_blocks, (block + 1) * n_rows // n_blocks)
                    results[partition] = step(results.get(partition), rows)
        except BaseException:  # including KeyboardInterrupt
            stop.set()
            raise

    with limit_blas_threads() as n_threads:
        n_partitions = min(n_blocks, max(n_partitions, n_threads))
        pending = threading.serialize_iterator(range(n_partitions))
        futures = [
            _get_thread_pool().submit(run_partitions)
            for _ in range(min(n_threads, n_partitions) - 1)
        ]
        try:
            run_partitions()
        finally:
            for future in futures:
                if not future.cancel():
                    future.result()
    return [results[partition] for partition in range(n_partitions)]


class _BlasLimit:
    """The callers that limit BLAS. The limit is global, so the last one to exit restores it."""

    lock = threading.Lock()
    thread_ids: ClassVar[list[int]] = []
    original_limits: ClassVar[list[int]] = []


@contextmanager
def limit_blas_threads() -> Iterator[int]:
    """Limit BLAS to one thread, and yield how many threads the caller may run instead.

    That is BLAS's previous limit, as set by joblib or threadpoolctl, divided among all callers.
    """
    thread_id, libraries = threading.get_ident(), _get_blas_libraries()
    try:
        with _BlasLimit.lock:
            _BlasLimit.thread_ids.append(thread_id)
            if len(_BlasLimit.thread_ids) == 1:
                _BlasLimit.original_limits = [blas.num_threads for blas in libraries]
                for blas in libraries:
                    blas.set_num_threads(1)
            # threadpoolctl cannot query Apple's Accelerate.
            n_cores = min(_BlasLimit.original_limits, default=os.process_cpu_count() or 1)
            n_threads = max(1, n_cores // len(set(_BlasLimit.thread_ids)))
        yield n_threads
    finally:
        with _BlasLimit.lock:
            _BlasLimit.thread_ids.remove(thread_id)
            if not _BlasLimit.thread_ids:
                for blas, limit in zip(libraries, _BlasLimit.original_limits, strict=False):
                    blas.set_num_threads(limit)


@cache
def _get_blas_libraries() -> list[LibController]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


@cache
def _get_thread_pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_name_prefix="rbfsym")


if hasattr(os, "register_at_fork"):  # a forked child has none of the pool's threads
    os.register_at_fork(after_in_child=_get_thread_pool.cache_clear)
