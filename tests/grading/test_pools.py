"""A Dask cluster that loses its workers, and then its scheduler."""

import os

import pytest
from distributed import LocalCluster

from hetero_lab.commands import pools
from hetero_lab.core.errors import MachineError
from tests.support.classroom import wait_for


def local_cluster(folder, **more):
    addresses = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    return LocalCluster(n_workers=1, threads_per_worker=1, local_directory=folder, **addresses, **more)


def test_work_moves_off_a_dead_worker_fails_when_none_is_left_and_goes_on_later(monkeypatch, tmp_path):
    monkeypatch.setattr(pools, "_LOOK_SECONDS", 0.1)
    monkeypatch.setattr(pools, "_CONNECT_SECONDS", 3)
    with local_cluster(tmp_path) as first, pools.cluster_pool(first.scheduler_address) as pool:
        port, marker = first.scheduler.port, tmp_path / "died"
        assert (
            pool.executor.submit(lambda: marker.exists() or (marker.touch(), os._exit(1))).result(200) is True
        )

        first.scale(0)
        wait_for(lambda: not pool.executor.has_workers())
        with monkeypatch.context() as patch:
            patch.setattr(pools, "DESERTED_SECONDS", 0.3)
            with pytest.raises(MachineError, match="lost its workers"):
                pool.executor.submit(abs, -1).result(200)

        first.close()
        wait_for(lambda: pool.executor._client.status == "closed")
        with local_cluster(tmp_path, scheduler_port=port, processes=False):
            assert pool.executor.submit(abs, -2).result(200) == 2
