"""A seeded run of the differential fuzzer. `python -m fuzzing` runs it at length."""

from collections import Counter

import pytest

from fuzzing.runner import format_counts, run_trial
from fuzzing.timeout import CpuTimeout, limit_cpu_time

SEED, CLAIM_COUNT, TIMEOUT_SECONDS = 0, 208, 5.0


def test_check_gives_no_wrong_verdict_and_decides_most_claims():
    trials = [run_trial(SEED, index, TIMEOUT_SECONDS) for index in range(CLAIM_COUNT)]
    reports = [trial.format_report() for trial in trials if trial.judgement.error]
    assert not reports, "\n".join(reports)
    counts = Counter((trial.status, trial.judgement.truth) for trial in trials)
    assert counts["proved", "true"] >= 75, format_counts(trials)
    assert counts["refuted", "false"] >= 55, format_counts(trials)


def test_a_timeout_inside_a_destructor_is_raised_again_without_a_warning():
    def loop_forever(*_):
        while True:
            pass

    with pytest.raises(CpuTimeout), limit_cpu_time(0.01):
        loop_forever(bool(type("Slow", (), {"__del__": loop_forever})()))
