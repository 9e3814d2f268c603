"""A named list and an import in Chromium, against the real `strix run` and the real commands."""

import json

from playwright.async_api import expect

from state.tasks import tasks
from tests.web.browsing import browsing


async def test_a_list_is_ticked_in_place_and_an_import_shows_a_dry_run_first(stage, tmp_path):
    export = tmp_path / "Café (shared).csv"
    export.write_text("TYPE,CONTENT,DESCRIPTION,DATE\ntask,Ring the <b>bank</b>,Ref 12,in 5 days\noops,x,,\n")
    await stage.start()
    await stage.cli("list", "Mum's birthday ideas", "--add", "a scarf", "--add", "<i>tea</i>")
    async with browsing(stage, "phone", viewport={"width": 390, "height": 844}) as app:
        page, main = app.main.page, app.main
        await page.get_by_role("link", name="Lists", exact=True).click()
        await main.get_by_role("link", name="Named").click()
        await main.get_by_role("link", name="Mum's birthday ideas").click()
        await main.get_by_role("checkbox", name="a scarf").click()
        await expect(main.get_by_role("checkbox", name="a scarf")).to_be_checked()
        await main.get_by_label("Add an item").fill("a plant")
        await page.keyboard.press("Enter")
        await expect(main.get_by_role("checkbox")).to_have_count(3)
        await app.is_accessible()
        listed = await stage.cli("list", "Mum's birthday ideas", "--json")
        assert json.loads(listed.stdout) == [
            {"id": "i2", "text": "<i>tea</i>"},
            {"id": "i3", "text": "a plant"},
        ]
        await main.get_by_role("button", name="Use it again").click()
        await app.shows("3 left")

        await page.get_by_role("link", name="Lists", exact=True).click()
        await main.get_by_role("link", name="Tasks").click()
        await main.get_by_role("link", name="Import").click()
        await main.get_by_label("The export").set_input_files(export)
        await main.get_by_role("button", name="Show what would come in").click()
        await app.shows("Row 3")
        await app.is_accessible()
        assert tasks.count(stage.home) == 0
        await main.get_by_role("button", name="Import them").click()
        await main.get_by_role("link", name="Ring the <b>bank</b>").last.click()
        await app.shows("Ref 12")
        assert tasks.get(stage.home, 1).project == "Café (shared)"
        assert "Here already: 1" in (await stage.cli("import", str(export))).stdout

        await page.get_by_role("link", name="Lists", exact=True).click()
        await main.get_by_role("link", name="Tasks").click()
        await main.get_by_role("link", name="Import").click()
        await main.get_by_label("The export").set_input_files(export)
        await main.get_by_role("button", name="Undo").click()
        await expect(main.get_by_role("button", name="Undo")).to_have_count(0)
        assert tasks.count(stage.home) == 0
        await main.get_by_role("button", name="Show what would come in").click()  # the file is still chosen
        await app.shows("Row 3")
