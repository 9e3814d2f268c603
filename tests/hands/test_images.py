import base64
import io
import json
import re

import pytest
from aiohttp import web
from PIL import Image

from activities.tools import registry
from core.errors import BadInput, StrixError
from state.runs import spend
from state.workspace import workspace
from tests.support.hands import configure

KEY = "gemini-key-123456"


def png():
    Image.new("RGB", (4, 4), "red").save(output := io.BytesIO(), "PNG")
    return output.getvalue()


@pytest.fixture
def gemini(home, private):
    """A fake that is strict about the request, and answers by the prompt."""

    async def generate(request):
        if request.method != "POST" or request.headers.get("x-goog-api-key") != KEY:
            return web.json_response({"error": {"code": 403, "message": "Bad key."}}, status=403)
        body = await request.json()
        assert body["generationConfig"] == {"responseModalities": ["IMAGE"]}
        if body["contents"][0]["parts"][0]["text"] == "refused":
            return web.json_response({"candidates": [{"finishReason": "IMAGE_SAFETY"}]})
        if (limit := body["contents"][0]["parts"][0]["text"]).isdigit():
            said = f"You exceeded your current quota. {'See the docs. ' * 30}Metric: requests, limit: {limit}, model: m"
            return web.json_response({"error": {"code": 429, "message": said}}, status=429)
        image = {"inlineData": {"mimeType": "image/png", "data": base64.b64encode(png()).decode()}}
        return web.json_response({"candidates": [{"content": {"parts": [{"text": "Here."}, image]}}]})

    private.pages[f"/v1beta/models/{home.settings.gemini_model}:generateContent"] = generate
    configure(home, STRIX_GEMINI_URL=private.url(), GEMINI_API_KEY=KEY)
    return private


async def test_a_diagram_is_drawn_read_and_sent(home, turn):
    answer = await turn.diagram(
        mermaid="```mermaid\nflowchart TD\n A[Wake] --> B[Coffee 猫]\n```", name="../My day"
    )
    path = re.match(r"Saved (state/images/my-day-\w+\.png)\.", answer)[1]
    assert "The font lacks 猫" in answer
    image = Image.open(home.workspace / path).convert("L")
    assert image.height > image.width > 100
    assert (image.getpixel((0, 0)), image.getextrema()[0] < 80) == (255, True)  # dark ink on white
    assert "image" in [block["type"] for block in await turn.read(path=path)]
    await turn.send_image(path=path, text="Your morning.")
    sent = home.ledger.one("SELECT text, extras FROM outbox")
    [copy] = json.loads(sent["extras"])["files"]
    assert sent["text"] == "Your morning."
    assert (home.workspace / copy).read_bytes() == (home.workspace / path).read_bytes()


async def test_a_syntax_error_names_its_line(home, turn):
    with pytest.raises(StrixError, match="line 3"):
        await turn.diagram(mermaid="flowchart TD\n A --> B\n B --> --> C")
    assert not list((home.workspace / "state/images").iterdir())


@pytest.mark.offline
@pytest.mark.parametrize("path", ["state/inbox.md", "../.env", "link.png", "missing.png", "huge.png"])
async def test_only_an_image_in_the_workspace_is_sent(home, turn, tmp_path, path):
    (tmp_path / "a.png").write_bytes(png())
    (home.workspace / "link.png").symlink_to(tmp_path / "a.png")
    if path == "huge.png":
        workspace.write_bytes(home, path, png() + bytes(11 * 2**20))
    with pytest.raises(BadInput):
        await turn.send_image(path=path)


@pytest.mark.offline
async def test_without_a_key_no_image_can_be_generated(home):
    assert "generate_image" not in await registry.available(home)


async def test_a_generated_image_is_saved_and_counts_against_the_budget(home, turn, gemini):
    configure(home, STRIX_DAILY_BUDGET_USD=0.15)
    path = re.search(r"state/\S+png", await turn.generate_image(prompt="An owl"))[0]
    assert workspace.read_bytes(home, path) == png()
    assert spend.today(home) == pytest.approx(0.1)
    with pytest.raises(StrixError, match="budget"):
        await turn.generate_image(prompt="Another")
    assert len(gemini.requests) == 1


async def test_geminis_refusals_say_what_to_do(home, turn, gemini):
    with pytest.raises(StrixError, match=r"IMAGE_SAFETY.*Reword"):
        await turn.generate_image(prompt="refused")
    for limit, advice in (("0", "Enable billing"), ("50", "try later")):
        with pytest.raises(StrixError, match=advice):
            await turn.generate_image(prompt=limit)
    configure(home, GEMINI_API_KEY="another-key-123")
    with pytest.raises(StrixError, match="Check GEMINI_API_KEY"):
        await turn.generate_image(prompt="An owl")
    assert spend.today(home) == 0
