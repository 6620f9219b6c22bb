"""The duration of a default fit, and of its predictions, beside the SVM search."""

from statistics import median

from benchmarks import datasets, public_tables
from benchmarks.accuracy import evaluate_rbf, evaluate_svm
from benchmarks.harness import measure_median_times, print_cells, print_header

MAX_SMALL_TABLE_SAMPLES = 1000
TIMED_SPLIT_COUNT = 3


def print_durations(name, size, seconds, svm_seconds, *other_cells):
    cells = f"{seconds:.2f}", f"{svm_seconds:.2f}", f"{svm_seconds / seconds:.1f}×"
    print_cells(name, size, *cells, *other_cells)


def print_small_table(directory):
    """Print the median over three splits of each public table and small set with few samples."""
    tables = [splits for half in public_tables.HALVES for splits in public_tables.load_half(half)]
    draws = (datasets.generate_small_sets(directory, seed) for seed in range(TIMED_SPLIT_COUNT))
    tables += zip(*draws, strict=True)
    tables.sort(key=lambda splits: len(splits[0].X_train))
    for evaluate in (evaluate_svm, lambda split: evaluate_rbf(split, 0)):
        evaluate(tables[0][-1])  # starts the worker processes, and compiles the basis
    print_header("Table", "Size", "Fit, s", "SVM search, s", "Speedup")
    for splits in tables:
        if len(splits[0].X_train) <= MAX_SMALL_TABLE_SAMPLES:
            durations = [
                (evaluate_rbf(split, seed).seconds, evaluate_svm(split).seconds)
                for seed, split in enumerate(splits[:TIMED_SPLIT_COUNT])
            ]
            print_durations(
                splits[0].name, splits[0].size, *map(median, zip(*durations, strict=True))
            )


def print_standard_table(directory):
    print_header("Set", "Size", "Fit, s", "SVM search, s", "Speedup", "Speedup of predict")
    durations = []
    for split in datasets.load_standard_sets(directory):
        results = evaluate_rbf(split, 0), evaluate_svm(split)
        durations.append([result.seconds for result in results])
        ours, peer = measure_median_times(
            *(lambda r=result, X=split.X_test: r.model.predict(X) for result in results)
        )
        print_durations(split.name, split.size, *durations[-1], f"{peer / ours:.0f}×")
    print_durations("total", "", *map(sum, zip(*durations, strict=True)), "")
