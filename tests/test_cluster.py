"""Threads and a real Dask cluster, with two worker processes on loopback, give the same results."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import networkx as nx
import pytest
from distributed import Client, LocalCluster

import owlnets
from owlnets import parallel, progress
from owlnets.errors import SourceError


@pytest.fixture(scope="module")
def client():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            **options,
        ) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture(scope="module")
def network():
    return owlnets.Network.from_networkx(nx.powerlaw_cluster_graph(300, 3, 0.5, seed=1))


def evaluation(network):
    return owlnets.evaluate(network, ["katz", "l3", "jaccard"], hold_out=[0.1, 0.3], repeats=6)


def test_results_come_in_order_from_any_number_of_threads():
    for count in (1, 3):
        with owlnets.workers(count):
            assert list(parallel.each(pow, 2, range(20), "Powers")) == [2**n for n in range(20)]


def test_the_command_line_runs_on_a_scheduler(cli, client, network, tmp_path):
    network.write(tmp_path / "a.nets")
    for command in (("evaluate", "--method", "katz", "--repeats", 4), ("predict",)):
        alone = cli(*command, tmp_path / "a.nets", "--workers", 1).stdout
        assert (
            cli(*command, tmp_path / "a.nets", "--scheduler", client.scheduler.address).stdout
            == alone
        )
    assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 2


def test_a_worker_killed_midway_changes_nothing(client, network):
    client.wait_for_workers(2)
    victims = list(client.run(os.getpid).values())[:1]

    @contextmanager
    def kill_after_the_first_result(title, total):
        yield lambda steps: victims and os.kill(victims.pop(), 9)

    with owlnets.workers(scheduler=client), progress.listening(kill_after_the_first_result):
        on_cluster = evaluation(network)
    assert not victims
    assert on_cluster.equals(evaluation(network))


@pytest.mark.parametrize("lost", ["worker", "scheduler"])
def test_work_stops_with_a_message_when_the_cluster_is_gone(lost, monkeypatch, recwarn):
    monkeypatch.setattr(parallel, "WORKER_WAIT_SECONDS", 1)
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as cluster,
        owlnets.workers(scheduler=cluster.scheduler_address),
    ):
        powers = parallel.each(pow, 2, range(20), "Powers")
        assert next(powers) == 1
        if lost == "worker":
            cluster.scale(0)
            cluster.sync(cluster._correct_state)
        else:
            cluster.close()
        with pytest.raises(SourceError, match="no worker" if lost == "worker" else "is gone"):
            list(powers)
    assert any("Waiting 1 s" in str(each.message) for each in recwarn) == (lost == "worker")


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_ctrl_c_ends_the_pieces_that_are_under_way():
    script = """
import signal, sys, time
signal.signal(signal.SIGINT, signal.default_int_handler)
import polars
from owlnets import parallel, progress

def endless(shared, piece):
    with progress.task("Endless") as advance:
        while True:
            time.sleep(0.05)
            print(flush=True)
            advance(0)

try:
    with parallel.workers(2):
        list(parallel.each(endless, None, range(4), "Pieces"))
except KeyboardInterrupt:
    sys.exit(3)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 3
        finally:
            process.kill()
