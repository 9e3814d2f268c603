"""Runs a real turn through a real llama.cpp server, by both protocols: `python scripts/llama_turn.py [GGUF]`.

With no file it fetches SmolLM2-135M, which is enough to test the wire and far too small to be of help.
Further arguments go to llama-server. It is fetched from conda-forge unless it is on PATH.
"""

import asyncio
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import aiohttp

from activities.model import check, client
from activities.model.transcript import text_block
from core import clock
from core.errors import StrixError
from core.settings import Settings
from drill.stage import Stage, free_port, until
from state.host import programs
from state.runs import runs, spend

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 8192
PATIENT = {"STRIX_MODEL_IDLE_SECONDS": "600", "STRIX_MAX_TOKENS": "512", "STRIX_PERCH_MINUTES": "0"}


def smallest_model() -> str:
    path = programs.cache_dir() / "smollm2-135m.gguf"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        converter = Path(__file__).with_name("smol_gguf.py")
        subprocess.run([sys.executable, "-m", "uv", "run", "--quiet", converter, SMALLEST, path], check=True)
    return str(path)


async def is_ready(server: subprocess.Popen[bytes], url: str) -> bool:
    assert server.poll() is None, "llama-server ended."
    with suppress(aiohttp.ClientError):
        async with aiohttp.request("GET", f"{url}/health") as response:
            return response.status == 200
    return False


async def take_a_turn(stage: Stage) -> None:
    await stage.start()
    said = await stage.cli("say", "What is the capital of France?")
    home = stage.home
    (run,) = runs.latest(home)
    (used,) = spend.of_day(home, clock.local(run.started, home.zone()).date())
    prompt = used.input_tokens + used.cache_read_tokens
    print(
        f"  turn: {run.status}, {prompt} tokens in, {used.output_tokens} out, ${used.usd:g}: {said.stdout!r:.200}"
    )
    assert run.outcome == "replied" and prompt > 1000 and used.usd == 0, run.detail


async def overflow(settings: Settings) -> None:
    messages = [{"role": "user", "content": [text_block(" word" * CONTEXT)]}]
    answer = await client.ask(
        settings, {"model": settings.model, "max_tokens": 9, "messages": messages}, print
    )
    print(f"  overflow: {answer.fault}")
    assert answer.fault and answer.fault.kind == "shrink"


async def doctor(settings: Settings) -> None:
    try:
        print(f"  doctor: {await check.examine(settings, settings.model)}")
    except StrixError as error:
        print(f"  doctor: {error}")


async def main(model: str, options: list[str]) -> None:
    program = (
        shutil.which("llama-server")
        or programs.environment("llama", ["llama.cpp * cpu*"]) / "bin/llama-server"
    )
    url = f"http://127.0.0.1:{(port := free_port())}"
    protocols = {
        "Chat Completions": {"STRIX_MODEL": "openai:local", "OPENAI_BASE_URL": f"{url}/v1"},
        "Messages": {"STRIX_MODEL": "local", "ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "none"},
    }
    flags = (
        f"--port {port} --alias local -c {CONTEXT} --parallel 1 --temp 0 --repeat-penalty 1.2 --log-disable"
    )
    server = subprocess.Popen([program, "-m", model, *flags.split(), *options])
    try:
        await until(lambda: is_ready(server, url), 300, 0.2)
        for name, variables in protocols.items():
            print(name, flush=True)
            with tempfile.TemporaryDirectory() as folder:
                async with Stage(Path(folder) / "home", variables | PATIENT) as stage:
                    await take_a_turn(stage)
                    await overflow(stage.home.settings)
                    await doctor(stage.home.settings)
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1] if sys.argv[1:] else smallest_model(), sys.argv[2:]))
