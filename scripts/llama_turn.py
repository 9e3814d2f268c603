"""Runs a real turn through a real llama.cpp server, by both protocols: `python scripts/llama_turn.py [GGUF]`.

With no file it fetches SmolLM2-135M, which is enough to test the wire and far too small to be of help.
Further arguments go to llama-server. It is fetched from conda-forge unless it is on PATH.
"""

import asyncio
import shutil
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp

from activities.model import client
from activities.model.transcript import text_block
from core import clock
from core.errors import StrixError
from core.settings import Settings
from drill.evaluation import check
from drill.stage import Stage, free_port, until
from state.host import programs
from state.runs import runs, spend

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 12_288
PATIENT = {"STRIX_MODEL_IDLE_SECONDS": "600", "STRIX_MAX_TOKENS": "512", "STRIX_PERCH_MINUTES": "0"}


def converted(repository: str) -> str:
    """The path of a SmolLM model as a GGUF file, which is fetched and made the first time."""
    path = programs.cache_dir() / f"{repository.partition('/')[2].lower()}.gguf"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        converter = Path(__file__).with_name("smol_gguf.py")
        subprocess.run(
            [sys.executable, "-m", "uv", "run", "--quiet", converter, repository, path], check=True
        )
    return str(path)


async def is_ready(server: subprocess.Popen[bytes], url: str) -> bool:
    assert server.poll() is None, "llama-server ended."
    with suppress(aiohttp.ClientError):
        async with aiohttp.request("GET", f"{url}/health") as response:
            return response.status == 200
    return False


@asynccontextmanager
async def serving(model: str, options: list[str]) -> AsyncIterator[str]:
    """Gives the address of a llama.cpp server, whose model is called "local"."""
    program = (
        shutil.which("llama-server")
        or programs.environment("llama", ["llama.cpp * cpu*"]) / "bin/llama-server"
    )
    url = f"http://127.0.0.1:{(port := free_port())}"
    flags = f"--port {port} --alias local --parallel 1 --temp 0 --log-disable"
    server = subprocess.Popen([program, "-m", model, *flags.split(), *options])
    try:
        await until(lambda: is_ready(server, url), 300, 0.2)
        yield url
    finally:
        server.kill()  # in the middle of a request it can outlast SIGTERM by minutes
        server.wait()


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
    # The server would otherwise keep to the context that the smallest model was trained with.
    flags = f"-c {CONTEXT} --override-kv llama.context_length=int:{CONTEXT} --repeat-penalty 1.2"
    async with serving(model, [*flags.split(), *options]) as url:
        protocols = {
            "Chat Completions": {"STRIX_MODEL": "openai:local", "OPENAI_BASE_URL": f"{url}/v1"},
            "Messages": {"STRIX_MODEL": "local", "ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "none"},
        }
        for name, variables in protocols.items():
            print(name, flush=True)
            with tempfile.TemporaryDirectory() as folder:
                async with Stage(Path(folder) / "home", variables | PATIENT) as stage:
                    await take_a_turn(stage)
                    await overflow(stage.home.settings)
                    await doctor(stage.home.settings)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1] if sys.argv[1:] else converted(SMALLEST), sys.argv[2:]))
