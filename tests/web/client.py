"""The web app over plain HTTP, as its own scripts call it."""

import secrets

from bot.web import store


class Owner:
    def __init__(self, client, home):
        self.client, self.home = client, home
        self.origin = {"Origin": f"http://{client.session.headers['Host']}"}

    async def sign_in(self):
        form = {"code": store.new_code(self.home)}
        response = await self.client.post("/enter", data=form, headers=self.origin, allow_redirects=False)
        assert response.status == 303
        return self

    async def read(self, route, /, **query):
        response = await self.client.get(route, params=query)
        assert response.status == 200, await response.text()
        return await response.text()

    async def post(self, route, /, **fields):
        data = {"key": secrets.token_hex(8)} | fields
        return await (await self.client.post(route, data=data, headers=self.origin)).json()
