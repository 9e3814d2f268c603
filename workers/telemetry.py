"""Turns traces and metrics on when an OTLP endpoint is set. Otherwise OpenTelemetry is never imported."""

import logging
import os
from collections.abc import Callable
from urllib.parse import urlsplit

from core import tracing
from state.home import Home

_flush_and_close: Callable[[], None] | None = None


def start(home: Home, part: str) -> None:
    """`part` is worker or bot. A wrong setting is logged, and Strix runs on without telemetry."""
    global _flush_and_close
    settings = home.settings
    if not settings.otlp_endpoint or settings.environ.get("OTEL_SDK_DISABLED", "").lower() == "true":
        return
    # The SDK reads its standard options from the environment, and the home's .env may hold some.
    os.environ.update({name: value for name, value in settings.environ.items() if name.startswith("OTEL_")})
    try:
        endpoint = base_url(settings.otlp_endpoint)
        from workers.telemetry_otlp import Otlp

        backend = Otlp(home, part, endpoint)
    except (ValueError, OSError) as error:
        logging.getLogger(__name__).warning("Telemetry is off: %s", error)
        return
    tracing.use(backend)
    _flush_and_close = backend.close


def stop() -> None:
    global _flush_and_close
    tracing.use(None)
    if _flush_and_close:
        _flush_and_close()
    _flush_and_close = None


def base_url(endpoint: str) -> str:
    """Also takes the address without its scheme, or with the path for traces, as vendors print it."""
    url = endpoint if "://" in endpoint else f"http://{endpoint}"
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(
            "OTEL_EXPORTER_OTLP_ENDPOINT must be an OTLP/HTTP URL such as http://127.0.0.1:4318."
        )
    return url.rstrip("/").removesuffix("/v1/traces")
