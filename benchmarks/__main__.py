"""Print the benchmark tables as Markdown. Nothing else should run meanwhile."""

import argparse
from itertools import chain

from threadpoolctl import threadpool_info

from benchmarks.harness import print_cells, print_header
from rbfsym.utils.exponential import USE_BLOSC2
lazy from benchmarks import (
    accuracy,
    engine,
    exact,
    fit_time,
    gradients,
    limit,
    manuscript,
    scale,
    taylor,
    waiting,
)

PARTS = ["speed", "fit-time", "accuracy", "small", "scale", "waiting", "manuscript"]


def format_duration(seconds):
    for factor, unit in [(1, "s"), (1e3, "ms")]:
        if seconds * factor >= 1:
            return f"{seconds * factor:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def print_speed_table(*groups):
    print_header("Work", "Size", "Peer", "rbfsym", "Peer's time", "Speedup", n_text_columns=3)
    for row in chain(*groups):
        times = map(format_duration, (row.ours, row.peer))
        print_cells(row.work, row.size, row.peer_name, *times, f"{row.peer / row.ours:.2f}×")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "data", nargs="?", help="the directory of data sets; see docs/benchmarks.md"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seed", type=int, default=0, help="the seed of the random shapes")
    options = parser.parse_args()

    if not options.data and {"accuracy", "fit-time"} & set(options.only):
        print("The standard sets are left out: pass their directory: `make bench DATA=directory`.")
    if "speed" in options.only:
        print_speed_table(
            *(part.measure_speed(options.seed) for part in (gradients, engine, taylor)),
            exact.generate_rows(),
        )
        limit.print_table()
    if "fit-time" in options.only:
        fit_time.print_small_table(options.data)
        if options.data:
            fit_time.print_standard_table(options.data)
    if "accuracy" in options.only and options.data:
        accuracy.print_standard_table(options.data)
        accuracy.print_engine_accuracy(options.data)
    if "small" in options.only:
        accuracy.print_public_tables("report")
        accuracy.print_public_tables("development")
        accuracy.print_small_table(options.data)
    if "scale" in options.only:
        scale.print_table()
    if "waiting" in options.only:
        waiting.print_table()
    if "manuscript" in options.only:
        manuscript.print_table()
    kernels = {
        (blas.get("architecture"), blas["num_threads"])
        for blas in threadpool_info()
        if blas["user_api"] == "blas"
    }
    print("\nBLAS kernel and threads:", *kernels)
    print("exp:", "Blosc2 (AVX2)" if USE_BLOSC2 else "NumPy")


if __name__ == "__main__":
    main()
