"""What makes a run findable and readable in the Temporal UI."""

import json

from temporalio import workflow
from temporalio.common import SearchAttributeKey, SearchAttributePair, TypedSearchAttributes

from core.text import one_line

HOME = SearchAttributeKey.for_keyword("StrixHome")
KIND = SearchAttributeKey.for_keyword("StrixKind")
OUTCOME = SearchAttributeKey.for_keyword("StrixOutcome")
TOPIC = SearchAttributeKey.for_keyword_list("StrixTopic")
ALL = (HOME, KIND, OUTCOME, TOPIC)


def at_start(home: str | None, kind: str) -> TypedSearchAttributes:
    """None for `home` means that the cluster lacks these attributes; using one would then stall the run."""
    return TypedSearchAttributes(
        [SearchAttributePair(HOME, home), SearchAttributePair(KIND, kind)] if home else []
    )


def own_home() -> str | None:
    return workflow.info().typed_search_attributes.get(HOME)


def set_outcome(outcome: str, topics: list[str]) -> None:
    if own_home():
        workflow.upsert_search_attributes(
            [OUTCOME.value_set(outcome), *([TOPIC.value_set(topics)] if topics else [])]
        )


def summary(text: str) -> str:
    """The server allows 400 bytes, as JSON, where an emoji takes twelve."""
    text = one_line(text, 120)
    while len(json.dumps(text)) > 300:
        text = one_line(text, len(text) * 3 // 4)
    return text
