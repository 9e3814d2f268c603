"""The sections of a turn's opening. Each module has an `ORDER` and `section(home, run) -> str`, which may be empty."""


def titled(title: str, lines: list[str], left_out: int = 0, how: str = "") -> str:
    """`how` says where the model finds what is left out."""
    more = [f"…and {left_out} more{how and f': {how}'}."] if left_out > 0 else []
    return "\n".join([f"# {title}", *lines, *more]) if lines else ""
