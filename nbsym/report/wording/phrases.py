"""Lists and counts of things in a sentence."""

from collections.abc import Iterable, Sequence


def listed(items: Iterable[object], word: str = "and", most: int = 8) -> str:
    """As "a, b and c", cut short after `most` items."""
    texts = list(map(str, items))
    if len(texts) > most:
        texts = [*texts[: most - 1], f"{len(texts) - most + 1:,} more"]
    return f" {word} ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def named_or_counted(names: Sequence[str], noun: str) -> str:
    """As "a and b", or else "3 markers"."""
    return listed(names) if len(names) <= 2 else counted(len(names), noun)
