import os

import pytest

from barcodegui.core.errors import BarcodeError, Cancelled
from barcodegui.core.executor import Cluster, InProcess, Processes
from barcodegui.core.job import Job


def draws(marker=None):
    """A task that travels by value. With a marker, the first worker to get item 3 dies."""

    def draw(item, job):
        if marker and item == 3 and not marker.exists():
            marker.touch()
            os._exit(1)
        return float(job.rng(item).random())

    return draw


def run(executor, task, job=None):
    return dict(executor.map_unordered(task, range(8), job or Job(7, threads=2)))


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        yield local


def test_local_processes_lose_no_result_when_one_dies(tmp_path):
    assert run(Processes(), draws(tmp_path / "died")) == run(InProcess(), draws())
    assert (tmp_path / "died").exists()


def test_a_cluster_loses_no_result_when_a_worker_dies(cluster, tmp_path):
    assert run(Cluster(cluster.scheduler_address), draws(tmp_path / "died")) == run(InProcess(), draws())
    assert (tmp_path / "died").exists()


def test_the_commands_give_the_same_on_a_cluster(cluster):
    import barcodegui
    from barcodegui.analysis.example import LIBRARY, SAMPLES

    def results(scheduler):
        simulated = barcodegui.simulate("austerlitz", ["knn"], {"theta": 3}, 20, scheduler=scheduler).table()
        compared = barcodegui.compare(LIBRARY, ["knn", "nj"], scheduler=scheduler).table()
        calls = barcodegui.assign(LIBRARY, SAMPLES, scheduler=scheduler).calls
        return simulated.column("success"), compared.column("success"), calls

    assert results(cluster.scheduler_address) == results(None)


def test_cancelling_stops_the_processes():
    job = Job(threads=2)
    job.cancel()
    with pytest.raises(Cancelled):
        run(Processes(), draws(), job)


def test_a_bad_address_is_named():
    pytest.importorskip("distributed")
    with pytest.raises(BarcodeError, match="nonsense://"):
        run(Cluster("nonsense://127.0.0.1:1"), draws())
