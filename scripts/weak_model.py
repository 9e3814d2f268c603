"""Shows what set-up, doctor and a reply say of a real weak model: `python scripts/weak_model.py [GGUF]`.

With no file it fetches SmolLM3-3B (6 GB) and converts it. Further arguments go to llama-server.
It exits with 1 unless set-up and doctor both say that the model failed.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from llama_turn import converted, serving

from core.launching import STRIX
from drill.stage import Stage

MODEL = "HuggingFaceTB/SmolLM3-3B"
TEMPLATE = Path(__file__).with_name("smollm3.jinja")
PATIENT = {
    "STRIX_MODEL_IDLE_SECONDS": "1800",
    "STRIX_MODEL_CALL_SECONDS": "3600",
    "STRIX_MAX_TOKENS": "300",
    "STRIX_PERCH_MINUTES": "0",
}


async def shown(stage: Stage, *arguments: str) -> str:
    """Runs a command with no time limit, and prints what it says as it comes."""
    print(f"\n$ strix {' '.join(arguments)}", flush=True)
    command = await asyncio.create_subprocess_exec(
        *STRIX, *arguments, env=stage.env, stdin=asyncio.subprocess.DEVNULL, stdout=asyncio.subprocess.PIPE
    )
    assert command.stdout
    said = ""
    async for line in command.stdout:
        print(line.decode(), end="", flush=True)
        said += line.decode()
    await command.wait()
    return said


async def main(model: str, options: list[str]) -> bool:
    async with serving(model, ["-c", "16384", "--chat-template-file", str(TEMPLATE), *options]) as url:
        with tempfile.TemporaryDirectory() as folder:
            async with Stage(Path(folder) / "home", PATIENT) as stage:
                set_up = await shown(stage, "setup", "--model", "openai:local", "--url", f"{url}/v1")
                if not stage.home.settings.has_model:  # it could not even call one tool
                    return False
                doctor = await shown(stage, "doctor")
                await stage.start()
                await shown(stage, "say", "oh and I need to renew my passport at some point")
    return all("openai:local failed" in said for said in (set_up, doctor))


if __name__ == "__main__":
    holds = asyncio.run(main(sys.argv[1] if sys.argv[1:] else converted(MODEL), sys.argv[2:]))
    sys.exit(0 if holds else 1)
