"""What can be seen of real turns from outside: one trace each, and no secret anywhere."""

import base64
import re

import pytest

from drill.fakes.anthropic import call, calls, error, say
from drill.stage import until
from tests.support.otlp import Collector
from workers import connection

SECRETS = {
    "GITHUB_TOKEN": "ghp_neverSeenOutside0123",
    "GEMINI_API_KEY": "AIza-never-seen-0123",
    "OTEL_EXPORTER_OTLP_HEADERS": "x-api-key=collector-never-seen-0123",
}


@pytest.fixture
def collector():
    with Collector() as collector:
        yield collector


@pytest.fixture
def settings(collector, temporal):
    return {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url, "TEMPORAL_ADDRESS": temporal}


async def test_one_trace_runs_from_the_trigger_to_the_delivery_across_processes(stage, model, collector):
    model.script(call("read", path="state/inbox.md"), say("The heron is in there."))
    await stage.start()
    await stage.http("POST", "/messages", json={"text": "Where is my kingfisher?"})
    await until(stage.said)
    await stage.cli("remind", "1s", "feed the cormorant")
    await until(lambda: stage.home.ledger.one("SELECT 1 FROM occurrences WHERE sent_at"))
    await stage.stop()

    (trigger,) = collector.named("receive")
    trace = {span.id: span for span in collector.spans if span.trace == trigger.trace}
    assert sorted((span.name, trace[span.parent].name) for span in trace.values() if span.parent) == [
        ("chat claude-opus-5-6", "invoke_agent Strix"),
        ("chat claude-opus-5-6", "invoke_agent Strix"),
        ("deliver", "execute_tool send_message"),
        ("execute_tool read", "invoke_agent Strix"),
        ("execute_tool send_message", "invoke_agent Strix"),
        ("invoke_agent Strix", "receive"),
    ]
    parts = {span.resource["service.instance.id"] for span in trace.values()}
    assert parts == {f"{stage.home.id}-bot", f"{stage.home.id}-worker"}
    for span in collector.named("chat"):
        assert span.attributes["gen_ai.provider.name"] == "anthropic"
        assert span.attributes["gen_ai.usage.input_tokens"] > 0
    assert not re.search(rb"kingfisher|heron|cormorant", collector.raw)

    def total(metric, column):
        return sum(point[column] for point in collector.metrics[metric].values())

    assert total("gen_ai.client.operation.duration", 1) == 2
    assert total("strix.reminder.lateness", 1) == 1
    assert total("strix.cost", 2) == pytest.approx(stage.home.ledger.value("SELECT total(usd) FROM spend"))
    assert total("gen_ai.client.token.usage", 2) > 1000


def decoded(history):
    """A history as JSON keeps its payloads in base64, where a search would miss them."""
    text = history.to_json()
    return text + "".join(
        base64.b64decode(data).decode(errors="replace") for data in re.findall(r'"data": "(.*?)"', text)
    )


async def test_no_secret_reaches_a_history_a_log_or_a_trace(stage, model, collector):
    stage.env |= SECRETS | {"STRIX_TRACE_CONTENT": "true"}
    secrets = [model.key, *SECRETS.values()]
    leak = f"marker {' '.join(secrets)}"
    (stage.home.workspace / "state" / "inbox.md").write_text(leak)
    model.script(
        error(500, message=leak, headers={"retry-after": "0"}),
        calls(
            call("read", path="state/inbox.md"),
            call("read", path=leak),
            call("bash", command=f"env; echo {leak}"),
            call("bash", command=f"echo {leak}", network=True),
            call("set_reminder", text=leak, when="1s"),
            call("schedule_job", name="leaky", prompt=leak, when="tomorrow"),
            call("journal", topics=[model.key], user_stated=leak, my_intent=leak),
        ),
        say(leak),
        error(400, message=leak),
    )
    await stage.start()
    await stage.http("POST", "/messages", json={"text": leak})
    ended = "SELECT count(*) FROM runs WHERE status != 'running' AND kind IN ('chat', 'exec')"
    await until(lambda: stage.home.ledger.value(ended) == 1)
    await stage.http("POST", "/exec", json={"prompt": leak})
    await stage.cli("remind", "1h", leak)
    await until(
        lambda: stage.home.ledger.value(ended) == 2 and not stage.home.ledger.one("SELECT 1 FROM wakes")
    )
    await until(lambda: stage.home.ledger.one("SELECT 1 FROM occurrences WHERE sent_at"))
    await stage.stop()

    client = await connection.connect(stage.home)

    async def listed():
        found = [run async for run in client.list_workflows(f"TaskQueue = '{stage.home.task_queue}'")]
        return {"Turn", "Reminder", "Job", "Approval"} <= {run.workflow_type for run in found} and found

    handles = [client.get_workflow_handle(run.id, run_id=run.run_id) for run in await until(listed)]
    seen = {
        "histories": "".join([decoded(await handle.fetch_history()) for handle in handles]),
        "logs": "".join(path.read_text() for path in [stage.output, *stage.root.glob("run/logs/*")]),
        "journal and events": "".join(
            path.read_text() for path in stage.root.glob("workspace/state/logs/*.jsonl")
        ),
        "traces": collector.raw.decode(errors="replace"),
    }
    for place, text in seen.items():
        assert "marker [secret]" in text, f"the {place} never met the secrets, so this proves nothing"
        found = [match[0] for secret in secrets for match in re.finditer(rf".{{0,200}}{secret[:18]}", text)]
        assert not found, place
