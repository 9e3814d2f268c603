"""Where Strix listens, and where its telemetry goes."""

from core.settings.declaring import area, setting

# The names under which every server on this machine answers.
SHARED_HOSTS = ("127.0.0.1", "localhost", "::1", "0.0.0.0", "::")
TEMPORAL_HTTP_OFFSET = 1000


@area
class HostSettings:
    time_zone: str = setting("", "IANA zone of a new home (the host's); later, the `time_zone` block")
    port: int = setting(8787, "HTTP port", low=1, high=65535)
    host: str = setting("127.0.0.1", "HTTP address; change it only inside a container")
    temporal_port: int = setting(
        7233, "embedded Temporal; it also takes the port 1000 higher", low=1, high=64535
    )
    temporal_ui_url: str = setting("", "web UI of an existing cluster, for links")
    temporal_http_url: str = setting("", "HTTP API of an existing cluster, whose UI the web app then serves")
    backup_dir: str = setting("", "where the automatic backups go (`backups/` in the home)")
    stall_seconds: float = setting(
        30.0, "a part that makes no progress for this long is replaced", low=3, high=3600
    )

    otlp_endpoint: str = setting(
        "", "where traces and metrics go (nowhere)", env="OTEL_EXPORTER_OTLP_ENDPOINT"
    )
    trace_content: bool = setting(False, "put message text in traces")
