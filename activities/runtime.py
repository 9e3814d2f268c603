"""Which home an activity works for."""

from temporalio import activity

from state.home import Home

_homes: dict[str, Home] = {}


def serve(home: Home) -> None:
    _homes[home.task_queue] = home


def release(home: Home) -> None:
    _homes.pop(home.task_queue, None)


def home() -> Home:
    return _homes[activity.info().task_queue]
