"""Reaching Temporal: the embedded server, or the cluster that the TEMPORAL_ variables name."""

import asyncio
import logging
import re
import time
from datetime import timedelta
from typing import Any

from google.protobuf.duration_pb2 import Duration
from temporalio.api.namespace.v1 import NamespaceConfig
from temporalio.api.operatorservice.v1 import AddSearchAttributesRequest, ListSearchAttributesRequest
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest, UpdateNamespaceRequest
from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError, RPCStatusCode

from core.errors import BadInput, StrixError
from core.text import one_line
from state.home import Home
from state.runs.retention import DAYS
from workers import embedded, failures
from workflows import labels

REACH_SECONDS = 10
START_SECONDS = 5  # how long a server may take to come up before it is worth a warning

log = logging.getLogger(__name__)


def options(home: Home) -> dict[str, Any]:
    """The SDK's own conventions apply to a cluster, with the home's .env as part of the environment."""
    if home.settings.embeds_temporal:
        return {"target_host": f"{embedded.HOST}:{home.settings.temporal_port}"}
    try:
        found: dict[str, Any] = dict(
            ClientConfig.load_client_connect_config(override_env_vars=dict(home.settings.environ))
        )
    except (OSError, RuntimeError, ValueError) as error:
        raise BadInput(f"The TEMPORAL_ settings cannot be used: {error}. Correct them in .env.") from None
    # People paste a URL, or leave the port out; the SDK wants host:port.
    address = re.fullmatch(
        r"(?:(\w+)://)?([\w.-]+|\[[\da-fA-F:]+\])(?::(\d{1,5}))?/?", found.get("target_host", "")
    )
    if not address or int(address[3] or 0) > 65_535:
        raise BadInput("TEMPORAL_ADDRESS must be a host and a port, such as 127.0.0.1:7233.")
    if address[1] in ("https", "grpcs"):
        found.setdefault("tls", True)
    return found | {"target_host": f"{address[2]}:{address[3] or 7233}"}


async def reach(home: Home) -> Client:
    """One try. Raises StrixError with the cause and the fix."""
    chosen = options(home)
    try:
        async with asyncio.timeout(REACH_SECONDS):
            client = await Client.connect(**chosen, data_converter=failures.converter_for(home))
            await client.workflow_service.describe_namespace(
                DescribeNamespaceRequest(namespace=client.namespace)
            )
    except (RuntimeError, RPCError, TimeoutError, ValueError) as error:
        cause = one_line(home.settings.redact(str(error)), 400).rstrip(".") or "no answer"
        raise StrixError(
            f"Cannot use Temporal at {chosen['target_host']}: {cause}. {_fix(home, error)}"
        ) from None
    return client


def _fix(home: Home, error: Exception) -> str:
    if home.settings.embeds_temporal:
        return "`strix run` starts it; a worker on its own needs TEMPORAL_ADDRESS."
    if isinstance(error, RPCError) and error.status == RPCStatusCode.NOT_FOUND:
        return "Create that namespace, or correct TEMPORAL_NAMESPACE."
    if re.search(
        r"(?i)unauthenticated|unauthorized|permission.?denied", f"{getattr(error, 'status', '')!r} {error}"
    ):
        return "Check TEMPORAL_API_KEY and TEMPORAL_NAMESPACE."
    if "certificate" in str(error).lower():
        return "Check TEMPORAL_TLS_SERVER_CA_CERT_PATH, TEMPORAL_TLS_SERVER_NAME and the client certificate."
    return "Check TEMPORAL_ADDRESS, and whether the server wants TLS or a client certificate."


async def connect(home: Home) -> Client:
    """Waits for as long as it takes. Settings are read at each try, so a corrected one needs no restart."""
    began, told = time.monotonic(), ""
    while True:
        try:
            return await reach(home)
        except StrixError as error:
            starting = time.monotonic() - began < START_SECONDS
            if not starting and str(error) != told:
                log.warning("%s", told := str(error))
        await asyncio.sleep(0.1 if starting else 1)


async def prepare(client: Client, home: Home) -> bool:
    """Sets the namespace up, and returns whether our search attributes can be used."""
    if home.settings.embeds_temporal:
        await _keep_runs(client)
    try:
        await _register_attributes(client)
    except RPCError as error:
        if error.status != RPCStatusCode.ALREADY_EXISTS:  # as when two homes start together
            log.info("Could not register the search attributes: %s", error)
            return await attributes_work(client)
    for _ in range(150):  # a cluster takes some seconds to know a new attribute
        if await attributes_work(client):
            return True
        await asyncio.sleep(0.1)
    return False


async def _keep_runs(client: Client) -> None:
    ttl = Duration(seconds=int(timedelta(days=DAYS).total_seconds()))
    described = await client.workflow_service.describe_namespace(
        DescribeNamespaceRequest(namespace=client.namespace)
    )
    if described.config.workflow_execution_retention_ttl.seconds < ttl.seconds:
        config = NamespaceConfig(workflow_execution_retention_ttl=ttl)
        await client.workflow_service.update_namespace(
            UpdateNamespaceRequest(namespace=client.namespace, config=config)
        )


async def _register_attributes(client: Client) -> None:
    service = client.operator_service
    known = await service.list_search_attributes(ListSearchAttributesRequest(namespace=client.namespace))
    missing: Any = {
        key.name: int(key.indexed_value_type) for key in labels.ALL if key.name not in known.custom_attributes
    }
    if missing:
        await service.add_search_attributes(
            AddSearchAttributesRequest(namespace=client.namespace, search_attributes=missing)
        )


async def attributes_work(client: Client) -> bool:
    """Asked by a query, which needs no operator's rights."""
    try:
        await client.count_workflows(" AND ".join(f"{key.name} = '-'" for key in labels.ALL))
    except RPCError:
        return False
    return True
