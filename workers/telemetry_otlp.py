"""The backend of `core.tracing`: the OpenTelemetry SDK, exporting from threads of its own.

No global provider is set, so libraries add no spans, and all that leaves has passed `_safe`.
"""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.metrics import Histogram
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from core.text import clip, storable
from state.home import Home

CLOSE_SECONDS = 1.5
LONGEST_VALUE = 8_000
CONTENT = {
    "gen_ai.input.messages",
    "gen_ai.output.messages",
    "gen_ai.system_instructions",
    "gen_ai.tool.call.arguments",
    "gen_ai.tool.call.result",
    "strix.text",
}

_SECONDS = [0.01 * 2**n for n in range(16)]
# name: unit, bucket bounds
METRICS: dict[str, tuple[str, list[float]]] = {
    "gen_ai.client.operation.duration": ("s", _SECONDS),
    "gen_ai.client.token.usage": ("{token}", [4**n for n in range(11)]),
    "strix.operation.duration": ("s", _SECONDS),
    "strix.reply.latency": ("s", _SECONDS),
    "strix.cost": ("USD", [0.0001 * 4**n for n in range(9)]),
    "strix.reminder.lateness": ("s", [0.1, 0.25, 0.5, 1, 2, 5, 15, 60, 600, 3600, 86_400]),
}
# What a duration is broken down by. Each takes few values, unlike the id of a run.
_DIMENSIONS = ("gen_ai.operation.name", "gen_ai.provider.name", "gen_ai.request.model", "gen_ai.tool.name")
_PROPAGATOR = TraceContextTextMapPropagator()


class _Span:
    def __init__(self, span: trace.Span, safe: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
        self._span, self._safe = span, safe
        self.error: str | None = None

    def set_attribute(self, key: str, value: Any) -> None:
        self._span.set_attributes(self._safe({key: value}))
        if key == "error.type" and value:
            self.error = value
            self._span.set_status(trace.StatusCode.ERROR)


class Otlp:
    def __init__(self, home: Home, part: str, endpoint: str) -> None:
        self._home = home
        _quieten()
        resource = Resource.create(
            {
                "service.name": os.environ.get("OTEL_SERVICE_NAME") or "strix",
                "service.version": version("durable-strix"),
                "service.instance.id": f"{home.id}-{part}",
            }
        )
        metrics, traces = _url(endpoint, "metrics"), _url(endpoint, "traces")
        readers = [PeriodicExportingMetricReader(OTLPMetricExporter(metrics))] if metrics else []
        self._meters = MeterProvider(readers, resource, shutdown_on_exit=False)
        self._tracers = TracerProvider(resource=resource, shutdown_on_exit=False)
        if traces:
            self._tracers.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(traces)))
        self._tracer = self._tracers.get_tracer("strix")
        self._histograms: dict[str, Histogram] = {}

    def current(self) -> str | None:
        carrier: dict[str, str] = {}
        _PROPAGATOR.inject(carrier)
        return carrier.get("traceparent")

    @contextmanager
    def span(self, name: str, parent: str | None, attributes: dict[str, Any]) -> Iterator[_Span]:
        calls_model, began = attributes.get("gen_ai.operation.name") == "chat", time.monotonic()
        with self._tracer.start_as_current_span(
            self._text(name),
            _PROPAGATOR.extract({"traceparent": parent}) if parent else None,
            trace.SpanKind.CLIENT if calls_model else trace.SpanKind.INTERNAL,
            self._safe(attributes),
            record_exception=False,  # its text may quote a message or a key
            set_status_on_exception=False,
        ) as started:
            span = _Span(started, self._safe)
            try:
                yield span
            except Exception as error:
                span.set_attribute("error.type", getattr(error, "type", None) or type(error).__name__)
                raise
            finally:
                labels = {key: attributes.get(key) for key in _DIMENSIONS} | {"error.type": span.error}
                labels["strix.operation"] = None if calls_model else name.split()[0]
                metric = "gen_ai.client.operation.duration" if calls_model else "strix.operation.duration"
                self.record(metric, time.monotonic() - began, labels)

    def record(self, metric: str, value: float, attributes: dict[str, Any]) -> None:
        if metric not in self._histograms:
            unit, bounds = METRICS.get(metric, ("", None))
            self._histograms[metric] = self._meters.get_meter("strix").create_histogram(
                metric, unit, explicit_bucket_boundaries_advisory=bounds
            )
        self._histograms[metric].record(max(0, value), self._safe(attributes))

    def close(self) -> None:
        """Sends what is left. The SDK would wait half a minute for a dead collector, so it is left behind."""
        deadline = time.monotonic() + CLOSE_SECONDS
        closers = [threading.Thread(target=p.shutdown, daemon=True) for p in (self._tracers, self._meters)]
        for closer in closers:
            closer.start()
        for closer in closers:
            closer.join(max(0, deadline - time.monotonic()))

    def _safe(self, attributes: dict[str, Any]) -> dict[str, Any]:
        hidden = () if CONTENT.isdisjoint(attributes) or self._home.settings.trace_content else CONTENT
        return {
            key: value if isinstance(value, int | float) else self._texts(value)
            for key, value in attributes.items()
            if value is not None and key not in hidden
        }

    def _texts(self, value: Any) -> str | list[str]:
        return [*map(self._text, value)] if isinstance(value, list | tuple) else self._text(value)

    def _text(self, value: Any) -> str:
        return storable(clip(self._home.settings.redact(str(value)), LONGEST_VALUE))


def _url(endpoint: str, signal: str) -> str | None:
    if os.environ.get(f"OTEL_{signal.upper()}_EXPORTER", "").lower() == "none":
        return None
    return os.environ.get(f"OTEL_EXPORTER_OTLP_{signal.upper()}_ENDPOINT") or f"{endpoint}/v1/{signal}"


class _Hourly(logging.Handler):
    """A dead collector is one line an hour in the log, not several a minute."""

    due = 0.0

    def emit(self, record: logging.LogRecord) -> None:
        if time.monotonic() >= self.due:
            self.due = time.monotonic() + 3600
            logging.getLogger(__name__).warning("Telemetry is not getting out: %s", record.getMessage())


def _quieten() -> None:
    logger = logging.getLogger("opentelemetry")
    logger.handlers, logger.propagate = [_Hourly(logging.WARNING)], False
