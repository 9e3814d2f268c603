"""The Temporal server that Strix runs for itself when no cluster is named."""

import json
import os
from pathlib import Path

from core.settings.host import TEMPORAL_HTTP_OFFSET
from state.host import programs, temporal_history

HOST = "127.0.0.1"
DATABASE = temporal_history.DATABASE
# What the server says of a database that it will never be able to use. A kill during its very first start
# leaves one, since it makes its tables only where there is no file.
DAMAGE = r"SQL logic error: no such table|file is not a database \(26\)|disk image is malformed \(11\)"

# The defaults suit a cluster with thousands of shards. This is one shard for one person.
TUNING = {
    # The queues read at most 20 times a second, which would make every step wait.
    "history.transferProcessorMaxPollRPS": 1000,
    "history.timerProcessorMaxPollRPS": 1000,
    # No timer, retry or time-out may be nearer than this; the default is a second.
    "history.timerProcessorMaxTimeShift": "10ms",
    # Hand a task straight back to the worker that asked for it.
    "system.enableActivityEagerExecution": True,
    "system.enableEagerWorkflowStart": True,
    "matching.numTaskqueueReadPartitions": 1,
    "matching.numTaskqueueWritePartitions": 1,
    # Memory: 512 goroutines a queue, and an hour of finished workflows in the cache.
    "history.transferProcessorSchedulerWorkerCount": 8,
    "history.timerProcessorSchedulerWorkerCount": 8,
    "history.visibilityProcessorSchedulerWorkerCount": 8,
    "history.memoryTimerProcessorSchedulerWorkerCount": 8,
    "history.archivalProcessorSchedulerWorkerCount": 1,
    "history.ReplicationProcessorSchedulerWorkerCount": 1,
    "history.ReplicationLowPriorityProcessorSchedulerWorkerCount": 1,
    "history.hostLevelCacheMaxSize": 32,
    "history.eventsCacheMaxSizeBytes": 65_536,
    "history.xdcCacheMaxSizeBytes": 65_536,
    # Workers that tidy a cluster's leftovers, or close a workflow's children by the hundred: 8 MiB, for a few rows.
    "worker.taskQueueScannerEnabled": False,
    "worker.historyScannerEnabled": False,
    "system.enableParentClosePolicyWorker": False,
    "frontend.enableServerVersionCheck": False,
}


def command(db: Path, port: int, http_host: str) -> list[str]:
    """The server's command line. It picks free ports for its inner services, so homes do not clash.

    Its own UI would answer anyone, so the web app serves that instead, from the HTTP port under `http_host`.
    """
    words = [str(programs.find("temporal")), "server", "start-dev", "--ip", HOST, "--port", str(port)]
    words += ["--db-filename", str(db), "--sqlite-pragma", "journal_mode=WAL"]
    # A power cut may lose its last moments, but not damage it; the sweep restores them from the ledger.
    words += ["--sqlite-pragma", "synchronous=NORMAL", "--sqlite-pragma", "fullfsync=ON"]
    words += ["--headless", "--http-port", str(port + TEMPORAL_HTTP_OFFSET)]
    words += ["--log-level", "error", "--disable-config-file", "--disable-config-env"]
    for key, value in (TUNING | {"frontend.httpAllowedHosts": [http_host]}).items():
        words += ["--dynamic-config-value", f"{key}={json.dumps(value)}"]
    return words


def environment() -> dict[str, str]:
    """The server's whole environment: none of the owner's keys, and a collector that keeps the heap small."""
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR") if name in os.environ}
    return kept | {"GOGC": "25"}
