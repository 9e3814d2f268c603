"""Turns text into search terms: folded, stemmed, and in pairs for scripts without spaces."""

import functools
import re
from collections.abc import Iterable

import snowballstemmer

from core.words import UNSPACED, words_in

_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
_NAME = re.compile("(?<=[a-z,] )[A-Z][a-z]+")  # in mid-sentence and with a capital, even "Will" is one
# People ask "what did I buy?" about the day they wrote "I bought", and a stemmer does not join those.
_PAST_AND_PLURAL = """
ate:eat eaten:eat began:begin begun:begin bought:buy broke:break broken:break brought:bring built:build
came:come caught:catch children:child chose:choose chosen:choose drank:drink drove:drive driven:drive
feet:foot fell:fall felt:feel flew:fly flown:fly forgot:forget forgotten:forget found:find gave:give
given:give gone:go went:go grew:grow heard:hear held:hold hid:hide hidden:hide kept:keep knew:know
lent:lend lost:lose made:make met:meet paid:pay ran:run rang:ring said:say sang:sing sat:sit seen:see
sent:send slept:sleep sold:sell spent:spend spoke:speak spoken:speak stole:steal stolen:steal swam:swim
taken:take took:take taught:teach teeth:tooth thought:think threw:throw told:tell woke:wake wore:wear
written:write wrote:write
"""
_IRREGULAR = dict(re.findall(r"(\w+):(\w+)", _PAST_AND_PLURAL))
_FILLER_WORDS = """
a about after again all also am an and any anything are as at be because been before being but by can
could d did didn do does doesn don ever for from get going got had has have he hello her here hers hey hi
him his how i if in into is isn it its just ll m me mention mentioned much my never no not now of off oh
ok okay on or our out over please re recall remember remind s said say she should so some something t tell
than thank thanks that the their them then there these they this those to told too up us ve very was wasn
we were what when where which who whom whose why will with would yeah yes you your
"""
_FILLER = frozenset(_FILLER_WORDS.split())
# Worth searching for, but so common in talk that sharing one says nothing.
_EVERYDAY_WORDS = """
actually afternoon ago almost already always amazing another anyone anyway around ask away awesome back bad bed
best better big bit both bye call cheers come cool course day definitely different doing done down each early easy
else end enough even evening every everyone everything fair far feel few find fine first forget fun give glad go
good goodnight great guess haha happen happy hard hear help hmm hope hour idea joke keep kind know last late later
least leave less let life like little lol long look lot love make man many maybe mean might mind minute moment
month more morning most must need new next nice night nope nothing old once one only other people perfect pretty
probably put quick quite ready real really right same see seem send set since someone soon sorry sound start still
stop stuff sure take talk thing think though through thx time tired today tomorrow tonight totally true try two
until use wait want way week well while win won wonder work world worry wow wrong year yep yesterday yet
"""


def terms(text: str) -> list[str]:
    return [term for word in words_in(text) for term in _terms_of(word)]


def query_terms(text: str, *, or_any: bool = False) -> list[str]:
    """Each term once, in order. With `or_any`, a query of filler words alone keeps them."""
    words = words_in(text)
    names = {name.lower() for name in _NAME.findall(text)}
    kept = [word for word in words if word not in _FILLER or word in names] or (words if or_any else [])
    found = (term for word in kept for term in _terms_of(word) if len(term) > 1 or len(word) == 1)
    return list(dict.fromkeys(found))


def telling(terms: Iterable[str]) -> set[str]:
    """Keeps the terms that say what a text is about: no everyday word, small number or tag."""
    common = _common_terms()
    return {term for term in terms if term not in common and not re.fullmatch(r"\d{1,4}|.*:.*", term)}


def names_in(text: str) -> set[str]:
    return set(terms(" ".join(_NAME.findall(text))))


@functools.cache
def _common_terms() -> frozenset[str]:
    return frozenset(terms(f"{_FILLER_WORDS} {_EVERYDAY_WORDS}"))


def tag(kind: str, name: str) -> str:
    """A term that no text can produce, for filtering by source, topic or person."""
    return f"{kind}:{'_'.join(terms(name))}"


@functools.lru_cache(maxsize=20_000)
def _terms_of(word: str) -> tuple[str, ...]:
    if _IS_UNSPACED(word):
        return (*word, *(word[at : at + 2] for at in range(len(word) - 1)))
    # A stemmer keeps state while it works, so threads cannot share one.
    return (snowballstemmer.stemmer("english").stemWord(_IRREGULAR.get(word, word)[:40]),)
