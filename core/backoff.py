"""The wait after failures that are counted elsewhere, such as in the ledger. A loop that retries uses tenacity."""


def pause_after(failures: int, first: float, longest: float) -> float:
    return min(longest, first * 2 ** min(failures - 1, 20))
