"""Set phrases, rewritten into the few forms that the grammar knows. Each table is applied in order."""

import re

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
MONTH = f"(?:{'|'.join(MONTHS)})"
UNIT = "(?:sec|min|hour|day|workday|week|month|year)"
DAYPART = "(?:morning|afternoon|evening|night)"

_MONTH_NAME = rf"{MONTH}(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
_DAY_NAME = rf"\b(?:{WEEKDAY}(?!th)|{_MONTH_NAME}|to(?:day|night|morrow)|tmrw?|daily|weekday|weekend)"
_SAME_TIME = "(?:at )?(?:this|(?:the )?same) time"
_FRACTIONS = {"1/2": ".5", "1/4": ".25", "3/4": ".75"}


def _clock_with_h(found: re.Match[str]) -> str:
    """15h30 is a time of day; 2h30 and 15h are waits, unless they stand beside a day."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    counts = re.search(r"(?:\b(?:in|after|for|every|each|another|within)|\+|\d ?d(?:ays?)?) ?$", before)
    if counts or re.match(r" ?(?:m|from|later|ago|before|after)", after):
        return found[0]
    like_a_clock = found[2] and len(found[1]) == 2
    if like_a_clock or re.search(rf"{_DAY_NAME}|\bpast\b|\d/\d", found.string):
        return f"{found[1]:0>2}:{found[2] or '00'}"
    return found[0]


def _as_ordinals(found: re.Match[str]) -> str:
    """The numbers in "on 1 and 15" are days, not hours."""
    return "the " + re.sub(r"\d+", r"\g<0>th", found[1])


# On lower-case text, as it was typed.
BEFORE_WORDS = (
    (r"(?<![a-z])([ap])(?:\. ?| )m\b\.?", r"\1m"),
    (r"\bin the ([ap]m)\b", r"\1"),
    (r"(?<=\d) ?/ ?(?=\d)", "/"),
    (r"(?<![\w.,:])([01]?\d|2[0-3])h([0-5]\d)?(?![\w.:]| \d+ ?m)", _clock_with_h),
    (rf"\b({_MONTH_NAME})[/.](?=\d)|(?<=\d)[/.](?={_MONTH_NAME})", r"\1-"),
    (r"(?<=[a-z])-(?=(?:oh|fifteen|twenty|thirty|forty|fifty|quarters)\b)", " "),
    # 3-30 may be a time, a date or a range, and is read only where a neighbour says which.
    (r"(?<![\d:/-])(\d\d?)-(1[3-9]|[02-5]\d)(?= ?[ap]m\b)", r"\1:\2"),
    (r"(?<=\bon )(\d\d?)-(\d\d?)(?= |$)|^(\d\d?)-(\d\d?)(?= at )", r"\1\3/\2\4"),
    (r"^(20\d\d)([01]\d)([0-3]\d)\b", r"\1-\2-\3"),
    (r"(?<= )'(?=\d\d\b)", "20"),
    (r"\b(christmas|xmas|new year'?s?) eve\b", r"\1 daybefore"),
    (r"\b(?:end|close) of (?:the )?(?:work(?:ing)? ?|business )?(?:day|business|play)\b", "closing"),
    (r"\bend of (today|tomorrow)\b", r"closing \1"),
    (r"\b(month|year)[ -]end\b", r"end of \1"),
    (r"\bmid[ -]?(?=morning|afternoon|evening)", "mid "),
    (rf"\bmid[ -]?(?=month|week|next |{_MONTH_NAME})", "middle of "),
    (r"\b(?:first thing|(?:in )?the early hours)(?: in| of)?(?: the)?(?: morning)?\b", "early morning"),
    (r"\bafter lunch(?: ?time)?\b", "1:30pm"),
    (r"\bbefore lunch(?: ?time)?\b", "11:30am"),
    (r"(?<=noon|ning|ight)ish\b", ""),
    (r"\b(?:half[ -]yearly|semi[ -]?annually|every half(?: a)? year)\b", "every 6 month"),
    (r"\bhalf[ -]hourly\b", "every 30 min"),
    (r"\bnext[ -]to[ -](?:the )?last\b", "penultimate"),
    (r"\b(?:right now|immediately|(?:right|straight) away)\b", "now"),
    (r"\b(?:on the dot|until further notice)\b|(?<=.) (?:approx(?:imately)?|roughly)$", ""),
    (r"(?<=\d)([ap])\b|(?<=\d )(p)\b", r"\1\2m"),
    (r"(?<=\d)t(?=\d)|(?<=[ap]m)/", " "),
    (r"(?<![\d/])(?<!\d )\bm ?- ?f\b", "mon-fri"),
    (r"\bm/?w/?f\b", "every mon wed fri"),
    (r"\b(?:a|one) hundred\b(?! and)", "100"),
    (r" or so\b", ""),
    (r"\bo'? ?clock\b|(?<=\d)o'?clock\b", " oclock"),
    (r"\b2(?:morrow|moro|mrw)\b", "tomorrow"),
    (r"\b2(?:night|nite)\b", "tonight"),
    (r"\b(?:business|work(?:ing)?) day", "workday"),
    (r"\b(week|mid|to)[ -](day|end|night|morrow)", r"\1\2"),
    (r"\b(bi|semi)[ -]?(week|month|annual)", r"\1\2"),
    (r"\blunch(?: time)?\b", "noon"),
    (r"(?<=\d)(?:st|nd|rd)\b", "th"),
    (r"(?<=\d),(?=\d{3}\b)", ""),
    (r"(?<![\d,])(\d+),(\d\d?)(?= ?(?:h|hrs?|hours?|days?|weeks?|mins?|minutes?)\b)", r"\1.\2"),
    (r"(?<=\d)(?!th\b)(?=[a-z])|(?<=[a-z])(?=\d)", " "),
    (r"'s\b|s'", "s"),
    (r"(?<=[a-z])\.|[,;()~!]|-ish\b", " "),
    (r"@", " at "),
    (r"&|(?<=[a-z]) ?[/+] ?(?=[a-z])", " and "),
    (r"^(?:now ?)?\+ ?", "in "),
    # "Second" is a unit unless a day, or more of a date, follows.
    (r"\b(a|one|1|every) second\b(?=$| (?:from|later|ago)\b)|(?<=\d )second$", r"\1 sec"),
)
# On words in their one spelling.
AFTER_WORDS = (
    (r"\ban half\b", "a half"),
    (rf"\b(?:more|whole|full) (?={UNIT}\b)|(?<=\bin )another (?=\d)", ""),
    (r"\b(?:for )?(?:up to|a total of|at most) (?=\d+ (?:x|times)\b)|\bfor up to ", "for "),
    (r"\b(?:the )?(?:following|next) day\b(?<!for the next day)", "tomorrow"),
    (r"\bday after next\b", "day after tomorrow"),
    (r"\b(?:this )?(?:following|coming) (?=week\b|month|year)", "next "),
    (rf"\bfor the next (?={UNIT}\b)", "for the next 1 "),
    (rf"\b(?:this|next) (?={MONTH} \d|\d\d?(?:th)? (?:of )?{MONTH})", ""),
    (r"\b(?:on|the) day (\d\d?) and (?=\d)", r"the \1th and day "),
    (r"(?:^|\b(?:on|the) |(?<=th and ))day (\d{1,3})\b(?! [ap]m|[:.])", r"the \1th"),
    (rf"\b(?:on(?: the)?|the) (\d\d?(?: and \d\d?)*)(?=$| (?:at|of|every)\b(?! {MONTH}))", _as_ordinals),
    (r"^(?:the )?(day|week) (before|after) (?!tomorrow|next|yesterday)", r"1 \1 \2 "),
    (r"\b(\d) day (?:a|per) week\b", lambda f: "every day" if f[1] == "7" else f"{f[1]} times a week"),
    (r"(?<=.) for the rest of (?:the |this )?(day|week|month|year)$", r" this \1"),
    (r"\bthis (?:day$|(?=noon))", "today "),
    (r"^(?:due(?: at| on)?|no later than) ", "at "),
    (rf"\bat (?=\d\d?(?:/\d| (?:of )?{MONTH}\b(?! (?:the )?\d\d?(?:th)?$)))", "on "),  # "by 31 January"
    (rf"\b(early|late) (?:in the |at )({DAYPART})", r"\1 \2"),
    (rf"\b(early|late) (?:this ({DAYPART})|to(night))", r"today \1 \2\3"),
    (rf"\b(early|late) (?:on )?(tomorrow|{WEEKDAY}) ({DAYPART})", r"\2 \1 \3"),
    (rf"\bearly (?:on )?(tomorrow|{WEEKDAY})\b", r"\1 early morning"),
    (rf"\bearly morning (tomorrow|{WEEKDAY}) morning", r"\1 early morning"),
    (rf"^(tomorrow|today|{WEEKDAY}) (week|fortnight)\b(?! \d\d?$| after)", r"a \2 \1"),
    (rf"^{_SAME_TIME} next ({UNIT})$|^next ({UNIT}) {_SAME_TIME}$", r"in 1 \1\2"),
    (rf"^{_SAME_TIME} tomorrow$|^tomorrow {_SAME_TIME}$", "in 1 day"),
    (rf"(?<=\d)-(?={UNIT}\b)|(?<=half)-|(?<=quarter)-", " "),
    (r"\b(?:a )?(?:couple|pair)(?: of)?\b", "2"),
    (r"\b(in|every|for) at\b", r"\1"),
    (rf"\b(?:1/2|(?:a )?half)(?: of)?(?: an?)? ({UNIT})", r"1/2 \1"),
    (r"\b(?:an? |1 )?quarter(?: of)?(?: an)? hour", "15 min"),
    (r"\b3 quarters(?: of)?(?: an)? hour", "45 min"),
    (r"\b(?:once|1 times?) (?:an?|per|every)\b", "every"),
    (r"\b(\d+) (?:times|x) (?:an?|per|every) ", r"\1 timesper every "),
    (rf"\b(every|another) ({UNIT}) (?=and a half)|\b(another) (?={UNIT})", r"\1\3 1 \2 "),
    (rf"\ban? (?={UNIT}\b|fortnight)", "1 "),
    (r"\b(?:(\d+) )?fortnight", lambda found: f"{2 * int(found[1] or 1)} week"),
    (r"\b(\d+) and (?:a half|1/2)", r"\1.5"),
    (rf"\b(\d+) ({UNIT}) and a half", r"\1.5 \2"),
    (rf"\b(?:(\d+) )?(1/2|1/4|3/4)(?= {UNIT}\b)", lambda f: f"{f[1] or 0}{_FRACTIONS[f[2]]}"),
    (r"(?<=\d) oh? (\d)\b", r":0\1"),
    (r"\bevery (?:other|alternate)\b|\b(?:on )?alternat(?:e|ing)(?: every)?\b", "every other"),
    (r"\bevery quarter\b", "every 3 month"),
    (r"\bevery workday\b", "every weekday"),
    (r"\bevery (?:and every|single)\b", "every"),
    (r"\b(?:my|local) time\b|\bfrom now on\b", ""),
    (rf"\b(?:from |every )?({WEEKDAY}) ?(?:-|to|through) ?(?:every )?({WEEKDAY})\b", r"every \1-\2"),
    # After a number, a plural counts and does not repeat: "3 Fridays from now", "the 2nd and last Fridays".
    (rf"(\dth|\blast|\bother|\b(?:in|every) \d\d?) every (?={WEEKDAY}|weekend)", r"\1 "),
    (rf"^(\d\d?) every (?=(?:{WEEKDAY}|weekend) (?:from (?:now|today)|time|ago))", r"\1 "),
    (rf"\b(?:through|to) ({MONTH})\b(?! (?:the )?\d\d?(?:th)?\b|-)", r"until end of \1"),
    (rf"\ball (?=every (?:{WEEKDAY}|weekday|weekend))", ""),
    (r"\bstarting (?:from|on)\b|\bas of\b", "starting"),
    (r"\b(?:ending|ends|up to|through)\b", "until"),
    (r"\bbut(?: not)?\b|\bexcept for\b", "except"),
    (r" - (?=\d)(?<=[a-z]{3} - )", " "),
)
