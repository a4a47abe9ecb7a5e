"""Small edits to a link's own LaTeX, of the kinds that undo a typing slip."""

from collections.abc import Callable, Iterator
from itertools import combinations, islice, pairwise

from nbsym.notation.spelling import GREEK_NAMES
from nbsym.notation.tex.marks import BARS
from nbsym.notation.tex.tokens import FONTS, Token, Tokens, closing, solid, spelt, split

_MOST_TRANSPOSED = 4  # symbols
_OPPOSITE = {"+": "-", "-": "+", "<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le"}


Edits = Callable[[Tokens, Tokens], Iterator[list[Token]]]  # of one side, given both


def _with(tokens: Tokens, changes: dict[int, str]) -> list[Token]:
    return [token._replace(text=changes.get(place, token.text)) for place, token in enumerate(tokens)]


def _spliced(tokens: Tokens, start: int, stop: int, *middle: Token | str) -> list[Token]:
    new = [Token(part, tokens[start].at) if isinstance(part, str) else part for part in middle]
    return [*tokens[:start], *new, *tokens[stop:]]


def indices_swapped(tokens: Tokens, nearby: Tokens) -> Iterator[list[Token]]:
    """In one entry, or in all that are written alike."""
    texts = [token.text for token in tokens]
    pairs = _index_pairs(tokens)
    by_spelling: dict[tuple[str, str], list[tuple[int, int]]] = {}
    for one, other in pairs:
        by_spelling.setdefault((texts[one], texts[other]), []).append((one, other))
    for group in [*([pair] for pair in pairs), *(each for each in by_spelling.values() if len(each) > 1)]:
        yield _with(tokens, {at: texts[to] for pair in group for at, to in (pair, pair[::-1])})


def signs_flipped(tokens: Tokens, nearby: Tokens) -> Iterator[list[Token]]:
    """A sign, a limit off by one or a fraction upside down: no special case makes an author write these."""
    texts = [token.text for token in tokens]
    for place, text in enumerate(texts):
        if text in _OPPOSITE:
            yield _with(tokens, {place: _OPPOSITE[text]})
    for place, text in enumerate(texts):
        if text.isdigit() and texts[max(place - 1, 0)] == "=":
            yield from (
                _with(tokens, {place: str(near)}) for near in (int(text) - 1, int(text) + 1) if 0 <= near < 10
            )
        elif (
            text == r"\frac"
            and texts[place + 1 : place + 2] == ["{"]
            and (middle := closing(tokens, place + 1))
        ):
            if texts[middle + 1 : middle + 2] == ["{"] and (end := closing(tokens, middle + 1)):
                yield _spliced(
                    tokens, place + 1, end + 1, *tokens[middle + 1 : end + 1], *tokens[place + 1 : middle + 1]
                )
        elif texts[place : place + 3] == ["-", "1", "}"]:
            yield _spliced(tokens, place, place + 2)
    opening = next((place for place, text in enumerate(texts) if text not in (" ", "&")), 0)
    if texts and texts[opening] != "-":
        yield _spliced(tokens, opening, opening, "-")
    if [token.text for token in solid(tokens[opening:])[:2]] == ["1", "-"]:
        yield _spliced(tokens, opening, texts.index("-", opening) + 1)


def symbols_exchanged(tokens: Tokens, nearby: Tokens) -> Iterator[list[Token]]:
    """One symbol for another that stands nearby, an index for its neighbour, or a complement put in or left out."""
    texts = [token.text for token in tokens]
    others = {spelt(nearby[start:stop]): nearby[start:stop] for start, stop in _symbols(nearby)}
    for place, text in enumerate(texts):
        if text in (r"\bar", r"\neg"):
            yield _spliced(tokens, place, place + 1)
        elif text in "01" and {"_"} & set(texts[max(place - 3, 0) : place]):
            yield _with(tokens, {place: str(1 - int(text))})
    for start, stop in _symbols(tokens):
        own = tokens[start:stop]
        yield from (
            _spliced(tokens, start, stop, " ", *new, " ")
            for text, new in others.items()
            if text != spelt(own)
        )
        yield _spliced(tokens, start, stop, "(", "1", "-", *own, ")")


def symbols_transposed(tokens: Tokens, nearby: Tokens) -> Iterator[list[Token]]:
    """Two symbols, each in the other's place."""
    letters = [(place, place + 1) for place, token in enumerate(tokens) if token.text.isalpha()]
    is_plain = len(letters) <= _MOST_TRANSPOSED and all(token.text != "_" for token in tokens)  # as ad/bc is
    spans = letters if is_plain and len(letters) > 2 else islice(_symbols(tokens), _MOST_TRANSPOSED)
    for (start, stop), (later, end) in combinations(spans, 2):
        one, other = tokens[start:stop], tokens[later:end]
        if spelt(one) != spelt(other):
            yield _spliced(tokens, start, end, " ", *other, " ", *tokens[stop:later], " ", *one, " ")


def condition_turned(tokens: Tokens, nearby: Tokens) -> Iterator[list[Token]]:
    """P(A | B) for P(B | A)."""
    for start, token in enumerate(tokens):
        if token.text == "(" and (stop := closing(tokens, start)):
            sides, bars = split(tokens[start + 1 : stop], BARS)
            if len(bars) == 1:
                yield _spliced(tokens, start + 1, stop, *sides[1], " ", bars[0], " ", *sides[0])


def events_negated(tokens: Tokens, nearby: Tokens) -> Iterator[list[Token]]:
    """An event for its complement."""
    texts = [token.text for token in tokens]
    for start, text in enumerate(texts):
        if text == "(" and texts[max(start - 1, 0)] in ("P", r"\Pr") and (stop := closing(tokens, start)):
            bars = [place for place in range(start, stop) if texts[place] in BARS]
            yield from (_spliced(tokens, place + 1, place + 1, r"\neg") for place in (start, *bars))


def _index_pairs(tokens: Tokens) -> list[tuple[int, int]]:
    pairs = []
    for place, (mark, brace) in enumerate(pairwise(tokens)):
        if (mark.text, brace.text) == ("_", "{") and (end := closing(tokens, place + 1)):
            inside = [at for at in range(place + 2, end) if tokens[at].text not in " ,|"]
            texts = {tokens[at].text for at in inside}
            if len(inside) == len(texts) == 2 and all(text.isalnum() for text in texts):
                pairs.append((inside[0], inside[1]))
    return pairs


def _symbols(tokens: Tokens) -> Iterator[tuple[int, int]]:
    """Where each run of letters, Greek letter or word in a font starts, and ends with its subscript."""
    place = 0
    while place < len(tokens):
        text, start = tokens[place].text, place
        place += 1
        if text in (*FONTS, "_") and place < len(tokens):
            place = (closing(tokens, place) or place) + 1
        while text.isalpha() and place < len(tokens) and tokens[place].text.isalpha():
            place += 1
        if spelt(tokens[start : place + 1]) == "P(":
            continue
        if text in FONTS or text.isalpha() or text[1:] in GREEK_NAMES:
            if place + 1 < len(tokens) and tokens[place].text == "_":
                place = (closing(tokens, place + 1) or place + 1) + 1
            yield start, place
