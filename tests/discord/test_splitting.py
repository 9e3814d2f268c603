import random
import re

import pytest

from bot.discord.splitting import LIMIT, length, split

pytestmark = pytest.mark.offline
FAMILY = "👩‍👩‍👧‍👦"


def test_what_fits_is_left_alone():
    assert list(split("x" * LIMIT)) == ["x" * LIMIT]
    assert list(split(" \n ")) == []


def test_a_paragraph_break_is_preferred_to_a_later_sentence_end():
    first, second = "One. " * 250 + "End.", "Two. " * 250 + "End."
    assert list(split(f"{first}\n\n{second}")) == [first, second]


def test_a_sentence_end_is_preferred_to_a_space():
    assert all(part.endswith("here.") for part in split("Some more words go here. " * 300))


def test_a_code_block_that_fits_moves_whole_to_the_next_message():
    code = "```python\n" + "x = 1\n\n" * 150 + "```"
    assert list(split("word " * 300 + f"\n{code}\nafter"))[1] == f"{code}\nafter"


@pytest.mark.parametrize("ticks", ["```", "````"])
def test_a_longer_block_is_reopened_with_its_language_and_indentation(ticks):
    lines = [f"    step({n})" for n in range(500)]
    parts = [part.splitlines() for part in split("\n".join([f"{ticks}python", *lines, ticks]))]
    assert len(parts) > 2
    assert all((part[0], part[-1]) == (f"{ticks}python", ticks) for part in parts)
    assert [line for part in parts for line in part[1:-1]] == lines


@pytest.mark.parametrize("character", [FAMILY, "🇩🇪", "e\u0301\u0302", "🦉"])
def test_a_character_of_many_code_points_is_not_cut(character):
    parts = list(split(character * 1500))
    assert "".join(parts) == character * 1500
    assert all(length(part) <= LIMIT and not part.replace(character, "") for part in parts)


def test_a_link_near_the_limit_is_not_cut():
    link = "https://example.org/" + "a" * 1500
    assert list(split(f"See {'this ' * 150}{link}"))[1] == link


@pytest.mark.parametrize("seed", range(100))
def test_any_mixture_gives_valid_parts_that_lose_nothing(seed):
    chance = random.Random(seed)

    def piece():
        n = chance.choice([1, 20, 150, 399, 700])
        code = chance.choice(["code line\n" * n, "y" * 5 * n + "\n", "🦉" * n + "\n"])
        return chance.choice(["word " * n, FAMILY * n, "\n" * n, "字。" * n, f"\n```js\n{code}```\n"])

    def substance(text):
        return re.sub(r"```(js)?|\s", "", text)

    text = "".join(piece() for _ in range(12))
    parts = list(split(text))
    assert all(0 < length(part) <= LIMIT and part.count("```") % 2 == 0 for part in parts)
    assert substance("".join(parts)) == substance(text)
