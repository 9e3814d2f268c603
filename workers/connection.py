"""Reaching Temporal: the embedded server, or the cluster that the TEMPORAL_ variables name."""

import asyncio
import logging
from datetime import timedelta
from typing import Any

from google.protobuf.duration_pb2 import Duration
from temporalio.api.namespace.v1 import NamespaceConfig
from temporalio.api.operatorservice.v1 import AddSearchAttributesRequest, ListSearchAttributesRequest
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest, UpdateNamespaceRequest
from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError, RPCStatusCode

from state.home import Home
from state.retention import DAYS
from workers import embedded
from workflows import labels

log = logging.getLogger(__name__)


def is_embedded(home: Home) -> bool:
    return not home.settings.environ.get("TEMPORAL_ADDRESS")


def options(home: Home) -> dict[str, Any]:
    if is_embedded(home):
        return {"target_host": f"{embedded.HOST}:{home.settings.temporal_port}"}
    return dict(ClientConfig.load_client_connect_config(override_env_vars=dict(home.settings.environ)))


async def connect(home: Home) -> Client:
    """Waits for as long as the server takes to come up."""
    tries = 0
    while True:
        try:
            client = await Client.connect(**options(home), data_converter=pydantic_data_converter)
            await client.workflow_service.describe_namespace(
                DescribeNamespaceRequest(namespace=client.namespace)
            )
            return client
        except (RuntimeError, RPCError) as error:
            tries += 1
            if tries == 100:
                log.warning("Cannot reach Temporal at %s: %s", options(home)["target_host"], error)
            await asyncio.sleep(0.1 if tries < 100 else 1)


async def prepare(client: Client, home: Home) -> bool:
    """Sets the namespace up, and returns whether our search attributes can be used."""
    if is_embedded(home):
        await _keep_runs(client)
    try:
        await _register_attributes(client)
    except RPCError as error:
        log.info("Could not register the search attributes: %s", error)
    return await _attributes_work(client)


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


async def _attributes_work(client: Client) -> bool:
    """Asked by a query, which needs no operator's rights. A new attribute takes a moment to be known."""
    for _ in range(30):
        try:
            await client.count_workflows(" AND ".join(f"{key.name} = '-'" for key in labels.ALL))
            return True
        except RPCError as error:
            if error.status == RPCStatusCode.PERMISSION_DENIED:
                break
            await asyncio.sleep(0.1)
    return False
