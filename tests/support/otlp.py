"""An OTLP/HTTP receiver on loopback that decodes what it is sent."""

import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


@dataclass
class Span:
    name: str
    trace: bytes
    id: bytes
    parent: bytes
    failed: bool
    attributes: dict
    resource: dict


def _values(attributes):
    return {item.key: getattr(item.value, item.value.WhichOneof("value")) for item in attributes}


class Collector:
    def __init__(self):
        self.spans, self.metrics, self.headers, self.raw = [], {}, [], b""
        collector, lock = self, threading.Lock()

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                read = {"/v1/traces": collector._traces, "/v1/metrics": collector._metrics}.get(self.path)
                if not read or self.headers["Content-Type"] != "application/x-protobuf":
                    self.send_error(404)
                    return
                with lock:
                    collector.raw += body
                    collector.headers.append(self.headers)
                    read(body)
                self.send_response(200)
                self.send_header("Content-Length", "0")
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def named(self, prefix):
        return [span for span in self.spans if span.name.startswith(prefix)]

    def _traces(self, body):
        for group in ExportTraceServiceRequest.FromString(body).resource_spans:
            resource = _values(group.resource.attributes)
            for s in (span for scope in group.scope_spans for span in scope.spans):
                failed = s.status.code == s.status.STATUS_CODE_ERROR
                ids = s.trace_id, s.span_id, s.parent_span_id
                self.spans.append(Span(s.name, *ids, failed, _values(s.attributes), resource))

    def _metrics(self, body):
        """Keeps, for each name, the latest (attributes, count, sum) of each series."""
        for group in ExportMetricsServiceRequest.FromString(body).resource_metrics:
            instance = _values(group.resource.attributes)["service.instance.id"]
            for metric in (metric for scope in group.scope_metrics for metric in scope.metrics):
                for point in metric.histogram.data_points:
                    labels = _values(point.attributes)
                    series = self.metrics.setdefault(metric.name, {})
                    series[instance, str(sorted(labels.items()))] = (labels, point.count, point.sum)
