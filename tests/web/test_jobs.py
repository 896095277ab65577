import threading

import pytest

from owlnets import progress
from owlnets.errors import InputError, warn
from owlnets.web.bench import Bench


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def test_a_job_reports_progress_and_stops_when_cancelled(bench):
    begun = threading.Event()

    def work():
        with progress.task("Counting", 4) as advance:
            advance(1)
            begun.set()
            while True:
                advance(0)

    bench.start("Working", work)
    begun.wait()
    assert bench.job.status() == {"stage": "Counting", "fraction": 0.25}
    with pytest.raises(InputError, match="still working"):
        bench.start("More", work)
    bench.job.cancel()
    bench.job.thread.join()
    assert bench.notices == [("warning", "Cancelled: working.")]


@pytest.mark.parametrize("cancellable", [True, False])
def test_a_cancelled_job_frees_the_bench_at_once_and_its_late_result_is_dropped(bench, cancellable):
    released, kept = threading.Event(), []
    bench.start(
        "Working",
        lambda: released.wait() and (lambda: kept.append("result")),
        cancellable=cancellable,
    )
    bench.job.cancel()
    assert (bench.running is None) == cancellable
    released.set()
    bench.job.thread.join()
    assert kept == ([] if cancellable else ["result"])


@pytest.mark.parametrize(
    ("error", "said"), [(InputError("Fix it."), "Fix it."), (KeyError("x"), "A fault in")]
)
def test_warnings_and_errors_become_notices(bench, error, said):
    def work():
        warn("Something was left out.")
        raise error

    with bench.working():
        bench.start("Working", work)
        bench.job.thread.join()
    assert bench.notices[0] == ("warning", "Something was left out.")
    assert bench.notices[1].kind == "error"
    assert bench.notices[1].text.startswith(said)
    assert not bench.job.succeeded
