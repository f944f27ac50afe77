import json
import os
import subprocess
import sys
import time

import pytest

import uhat
from uhat.succinctness.blowup.workers import dask_workers


def test_a_scheduler_without_uhat_is_named(tmp_path):
    pytest.importorskip("distributed", reason="needs the extra uhat[dask]")
    (tmp_path / "uhat.py").write_text("raise ModuleNotFoundError(\"No module named 'uhat'\")")
    card = tmp_path / "scheduler.json"
    command = [sys.executable, "-m", "distributed.cli.dask_scheduler", "--scheduler-file", card]
    command += ["--host", "127.0.0.1", "--port", "0", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    place = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(tmp_path)}}
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **place) as scheduler:
        try:
            while not (card.exists() and card.read_text().endswith("}")):
                assert scheduler.poll() is None
                time.sleep(0.1)
            address = json.loads(card.read_text())["address"]
            with pytest.raises(uhat.InputError, match="scheduler cannot import uhat"), dask_workers(address):
                pass
        finally:
            scheduler.kill()
