"""Turns text into search terms: folded, stemmed, and in pairs for scripts without spaces."""

import functools
import re
import unicodedata

import py_rust_stemmers

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Japanese, Chinese, Korean
_WORD = re.compile(
    f"[{_UNSPACED}]+|(?:[^\\W_{_UNSPACED}]|[\u0900-\u0dff])+|[\u2600-\u27bf\U0001f300-\U0001faff]"
)
_ASCII_WORD = re.compile("[a-z0-9]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_ACCENTS = re.compile("[\u0300-\u036f]")
_STEMMER = py_rust_stemmers.SnowballStemmer("english")  # type: ignore[attr-defined]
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


def terms(text: str) -> list[str]:
    return [term for word in _words(text) for term in _terms_of(word)]


def query_terms(text: str, *, or_any: bool = False) -> list[str]:
    """Each telling term once, in order. With `or_any`, a query of filler words alone keeps them."""
    words = _words(text)
    # In mid-sentence and with a capital, "Will" is a name.
    names = {name.lower() for name in re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", text)}
    telling = [word for word in words if word not in _FILLER or word in names] or (words if or_any else [])
    found = (term for word in telling for term in _terms_of(word) if len(term) > 1 or len(word) == 1)
    return list(dict.fromkeys(found))


def tag(kind: str, name: str) -> str:
    """A term that no text can produce, for filtering by source, topic or person."""
    return f"{kind}:{'_'.join(terms(name))}"


def _words(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return _WORD.findall(unicodedata.normalize("NFC", bare))


@functools.lru_cache(maxsize=20_000)
def _terms_of(word: str) -> tuple[str, ...]:
    if _IS_UNSPACED(word):
        return (*word, *(word[at : at + 2] for at in range(len(word) - 1)))
    return (_STEMMER.stem_word(_IRREGULAR.get(word, word)[:40]),)
