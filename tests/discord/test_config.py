"""config.toml and .env as people save them."""

from dataclasses import replace

import pytest

from core.config import load_settings, with_variables

pytestmark = pytest.mark.offline

FILES = {
    "config.toml": '# Zürich\nmodel = "small"\ndaily_budget_usd = "2.5"\nquiet_hours = "23:00-07:30"\n',
    ".env": '# Zürich\nSTRIX_MODEL="small"\nSTRIX_DAILY_BUDGET_USD=2.5\nSTRIX_QUIET_HOURS=23:00-07:30\n',
}
SAVED = {
    "clean": str.encode,
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no last newline": lambda text: text.strip().encode(),
    "single quotes": lambda text: text.replace('"', "'").encode(),
    "curly quotes": lambda text: text.replace('"small"', "“small”").encode(),
    "spaces": lambda text: text.replace("=", " \t= ").replace("\n", "  \n  ").encode(),
    "no-break spaces": lambda text: text.replace("=", "\u00a0=\u00a0").encode(),
    "comments": lambda text: text.replace("\n", "  # why\n").encode(),
    "export": lambda text: text.strip().replace("\n", "\nexport ").encode(),
    "fenced": lambda text: f"```toml\n{text}```\n".encode(),
}


@pytest.fixture
def read(tmp_path):
    def read(name, text, environ=None):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return replace(load_settings(tmp_path, environ or {}), environ={})

    return read


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("way", SAVED)
def test_files_read_the_same_however_they_were_saved(read, name, way):
    settings = read(name, SAVED[way](FILES[name]))
    assert settings.problems == ()
    assert (settings.model, settings.daily_budget_usd, str(settings.quiet_hours)) == (
        "small",
        2.5,
        "23:00-07:30",
    )


def test_the_environment_wins_over_dotenv_and_dotenv_over_toml(read):
    read("config.toml", "model = 'toml'\nport = 1\nmax_steps = 3")
    settings = read(".env", "STRIX_MODEL=dotenv\nSTRIX_PORT=2", {"STRIX_MODEL": "environ", "STRIX_PORT": " "})
    assert (settings.model, settings.port, settings.max_steps) == ("environ", 2, 3)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("config.toml", "quite_hours = 'off'", "Did you mean quiet_hours?"),
        ("config.toml", "[discord]\nchannels = [1]", "Did you mean discord_channels?"),
        (
            "config.toml",
            "[mcp.notes]\ncommand = 'n'\ndaily_budget_usd = 1",
            "Move it above the first [table]",
        ),
        ("config.toml", "discord_token = 'hush.hush'", "Move it to .env as DISCORD_TOKEN"),
        ("config.toml", "\nmodel = small", "line 2"),
        ("config.toml", "discord_channels = ['#general']", "use Copy ID"),
        ("config.toml", "daily_budget_usd = nan", "0 or more"),
        (".env", "DISCORD_BOT_TOKEN=hush.hush", "Did you mean DISCORD_TOKEN?"),
        (".env", "anthropic_api_key=hush.hush", "Did you mean ANTHROPIC_API_KEY?"),
        (".env", "\n\nhush.hush", "line 3: write it as NAME=value"),
        (".env", "DISCORD_TOKEN=hush.hush…", "copy it again"),
        (".env", "STRIX_DAILY_BUDGET_USD=2,500", "a number such as 2.5"),
        (".env", "STRIX_PORT=80,5", "a whole number, from 1 to 65535"),
        (".env", "STRIX_PUSH_WORDS=maybe", "true or false"),
        pytest.param("config.toml", f"model = {'[' * 5000}{']' * 5000}", "too deeply", id="lists"),
        pytest.param("config.toml", f"model = {'9' * 5000}", "not valid TOML", id="digits"),
        (".env", "ANTHROPIC_BASE_URL=localhost:4000", "starts with http://"),
    ],
)
def test_a_mistake_is_named_with_its_fix_and_no_secret(read, name, text, words):
    (problem,) = read(name, text).problems
    assert words in problem
    assert "hush" not in problem


@pytest.mark.parametrize("amount", ["2,50", "2,5", "$2.50"])
def test_an_amount_is_read_with_a_comma_or_a_point(read, amount):
    settings = read(".env", f"STRIX_DAILY_BUDGET_USD={amount}\nSTRIX_PUSH_WORDS=Off")
    assert (settings.daily_budget_usd, settings.push_words, settings.problems) == (2.5, False, ())


def test_one_bad_line_does_not_reset_the_other_settings(read):
    settings = read("config.toml", "daily_budget_usd = 1\nmodel = small\nport = 9\nallowed_hosts = [")
    assert (settings.daily_budget_usd, settings.port, len(settings.problems)) == (1, 9, 1)


def test_discord_values_as_they_get_copied(read):
    settings = read(
        ".env", "DISCORD_TOKEN=Bot a.b\nSTRIX_DISCORD_CHANNELS=1, <#2> https://discord.com/channels/9/3"
    )
    assert (settings.discord_token, settings.discord_channels) == ("a.b", ("1", "2", "3"))


def test_saving_a_value_keeps_the_rest_of_dotenv(read):
    odd = "a b#'\\\"${HOME}"
    before = "# mine\n# ANTHROPIC_API_KEY=\nexport DISCORD_TOKEN = 'old'\nOTHER=\"two\nlines\""
    after = with_variables(before, {"DISCORD_TOKEN": "new", "ANTHROPIC_API_KEY": odd})
    assert after.startswith('# mine\nOTHER="two\nlines"\nDISCORD_TOKEN=new\n')
    assert read(".env", after).anthropic_api_key == odd
