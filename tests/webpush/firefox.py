"""A real Firefox, driven over its Marionette protocol, with a stand-in for the desktop's notification tray."""

import asyncio
import json
import os
import shutil
import subprocess
from contextlib import asynccontextmanager, suppress

from drill.stage import free_port, until

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
QUIET = {  # it has no business with any other host
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.manage-offline-status": False,
    "network.dns.forceResolve": "127.0.0.1",
}
_TRAY = """
const tray = window.tray = {
  shown: new Map(),
  showAlert(alert, listener) {
    this.shown.set(alert.name, { alert, listener });
    listener.observe(null, "alertshow", alert.cookie);
  },
  closeAlert(name) {
    const closed = this.shown.get(name);
    this.shown.delete(name);
    closed?.listener.observe(null, "alertfinished", closed.alert.cookie);
  },
  getHistory() { return [...this.shown.keys()]; },
  teardown() {},
  QueryInterface: ChromeUtils.generateQI(["nsIAlertsService"]),
  createInstance(wanted) { return this.QueryInterface(wanted); },
};
Components.manager.QueryInterface(Ci.nsIComponentRegistrar)
  .registerFactory(Services.uuid.generateUUID(), "tray", "@mozilla.org/system-alerts-service;1", tray);
"""
_PRESS = """
const [label, times] = arguments, [{ alert, listener }] = window.tray.shown.values();
const action = alert.actions.find(({ title }) => title === label) ?? null;
for (let time = 0; time < times; time++) listener.observe(action, "alertclickcallback", alert.cookie);
"""


class Firefox:
    def __init__(self, reader, writer):
        self._reader, self._writer = reader, writer

    async def _read(self):
        length = int((await self._reader.readuntil(b":"))[:-1])
        return json.loads(await self._reader.readexactly(length))

    async def ask(self, command, **arguments):
        data = json.dumps([0, 1, command, arguments]).encode()
        self._writer.write(b"%d:%s" % (len(data), data))
        _, _, error, result = await self._read()
        assert not error, error
        return result.get("value", result) if isinstance(result, dict) else result

    async def begin(self):
        await self._read()
        await self.ask("WebDriver:NewSession", timeouts={"implicit": 45_000})
        await self._as_the_browser(_TRAY)

    async def _as_the_browser(self, script, *arguments):
        await self.ask("Marionette:SetContext", value="chrome")
        result = await self.ask(
            "WebDriver:ExecuteScript", script=script, args=arguments, sandbox="system", newSandbox=False
        )
        await self.ask("Marionette:SetContext", value="content")
        return result

    async def find(self, selector):
        (element,) = (await self.ask("WebDriver:FindElement", using="css selector", value=selector)).values()
        return element

    async def click(self, selector):
        await self.ask("WebDriver:ElementClick", id=await self.find(selector))

    async def close_tab(self):
        """Leaves one blank tab."""
        blank = await self.ask("WebDriver:NewWindow", type="tab")
        await self.ask("WebDriver:CloseWindow")
        await self.ask("WebDriver:SwitchToWindow", handle=blank["handle"])

    async def addresses(self):
        return await self._as_the_browser("return gBrowser.browsers.map((tab) => tab.currentURI.spec)")

    async def notifications(self):
        """The text and the buttons of each."""
        return await self._as_the_browser(
            "return [...window.tray.shown.values()].map(({ alert }) => [alert.text, alert.actions.map((a) => a.title)])"
        )

    async def press(self, label, times=1):
        """A button of the first notification; with no label, the notification itself."""
        await self._as_the_browser(_PRESS, label, times)


@asynccontextmanager
async def firefox(profile, push_server):
    port = free_port()
    prefs = QUIET | {
        "marionette.port": port,
        "dom.push.serverURL": push_server,
        "dom.push.connection.enabled": True,
        "dom.push.testing.allowInsecureServerURL": True,
        "permissions.default.desktop-notification": 1,
    }
    profile.mkdir()
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in prefs.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [PROGRAM, "--headless", "--marionette", "--remote-allow-system-access", "--profile", profile]

    async def connect():
        with suppress(OSError):
            return await asyncio.open_connection("127.0.0.1", port)

    with (profile / "log").open("wb") as log:
        process = subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}, stdout=log, stderr=log)
    try:
        reader, writer = await until(connect, 120, 0.1)
        browser = Firefox(reader, writer)
        await browser.begin()
        yield browser
        writer.close()
    finally:
        process.terminate()
        await asyncio.to_thread(process.wait)
