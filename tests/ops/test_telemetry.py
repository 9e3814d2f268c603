"""The exporting side alone. test_observed_turn.py follows a whole turn."""

import os
import socket
import subprocess
import sys
import threading
from unittest import mock

import pytest

from core import tracing
from state.home import Home
from tests.support.otlp import Collector
from workers import telemetry

KEY = "sk-ant-must-not-leave-0123"


@pytest.fixture
def start(tmp_path):
    def started(endpoint, **environ):
        environ |= {"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint, "ANTHROPIC_API_KEY": KEY}
        telemetry.start(Home.open(tmp_path, environ), "worker")

    with mock.patch.dict(os.environ):
        yield started
        telemetry.stop()


@pytest.fixture
def collector():
    with Collector() as collector:
        yield collector


@pytest.mark.offline
def test_with_no_endpoint_opentelemetry_is_never_imported(tmp_path):
    script = """if True:
        import sys
        from core import tracing
        from state.home import Home
        from workers import telemetry
        telemetry.start(Home.open(), "worker")
        with tracing.span("turn") as span:
            span.set_attribute("a", 1)
            tracing.record("strix.cost", 1)
            print(tracing.current(), "opentelemetry" in sys.modules)"""
    said = subprocess.check_output([sys.executable, "-c", script], env={"STRIX_HOME": str(tmp_path)})
    assert said.split() == [b"None", b"False"]


@pytest.mark.parametrize("spelling", ["{}", "{}/", "{}/v1/traces", "bare"])
def test_a_stored_traceparent_carries_the_trace_on(start, collector, spelling):
    endpoint = collector.url.removeprefix("http://") if spelling == "bare" else spelling.format(collector.url)
    start(endpoint, OTEL_EXPORTER_OTLP_HEADERS="x-team=owls")
    with tracing.span("receive"):
        stored = tracing.current()
    with tracing.span("deliver", stored), tracing.span("unreadable", "not a traceparent"):
        pass
    telemetry.stop()
    first, unreadable, second = collector.spans
    assert (second.trace, second.parent) == (first.trace, first.id)
    assert unreadable.trace != first.trace
    assert {headers["x-team"] for headers in collector.headers} == {"owls"}


@pytest.mark.parametrize("with_content", [False, True])
def test_text_leaves_only_when_asked_for_and_secrets_never(start, collector, with_content):
    start(collector.url, STRIX_TRACE_CONTENT=str(with_content))
    with pytest.raises(ValueError), tracing.span(f"tool {KEY}", note=KEY, absent=None) as span:
        span.set_attribute("gen_ai.tool.call.arguments", f"my diagnosis and {KEY}")
        raise ValueError("a private remark")
    telemetry.stop()
    (sent,) = collector.spans
    assert (sent.failed, sent.attributes["error.type"]) == (True, "ValueError")
    assert (b"my diagnosis" in collector.raw) == with_content
    assert KEY.encode() not in collector.raw and b"private remark" not in collector.raw


def test_metrics_can_be_left_out_for_a_viewer_that_takes_only_traces(start, collector):
    start(collector.url, OTEL_METRICS_EXPORTER="none")
    with tracing.span("deliver"):
        tracing.record("strix.cost", 1)
    telemetry.stop()
    assert (len(collector.spans), collector.metrics) == (1, {})


def test_a_collector_that_never_answers_holds_nothing_up(start):
    """Its time-out is an hour here, so any wait for it would outlast the test."""
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        start(f"http://127.0.0.1:{deaf.getsockname()[1]}", OTEL_EXPORTER_OTLP_TIMEOUT="3600")

        def work_and_stop():
            for _ in range(5_000):  # more than the SDK's queue holds
                with tracing.span("deliver"):
                    tracing.record("strix.cost", 0.01)
            telemetry.stop()

        working = threading.Thread(target=work_and_stop, daemon=True)
        working.start()
        with deaf.accept()[0]:
            working.join(60)
            assert not working.is_alive()


@pytest.mark.parametrize("endpoint", ["grpc://127.0.0.1:1", "http://127.0.0.1:port", "http://"])
def test_a_wrong_endpoint_is_logged_and_stops_nothing(start, caplog, endpoint):
    start(endpoint)
    with tracing.span("turn"):
        assert tracing.current() is None
    assert "Telemetry is off" in caplog.text
