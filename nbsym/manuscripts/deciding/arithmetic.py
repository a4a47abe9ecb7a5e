"""Comparing two numbers, of which a printed result may be rounded."""

import re
from contextlib import suppress
from dataclasses import dataclass

from sympy import Basic, Expr, Rational, S, log
from sympy.core.function import AppliedUndef

from nbsym.errors import InputError
from nbsym.manuscripts.meaning.lowering import counted
from nbsym.manuscripts.reading import constructs as made
from nbsym.notation import nodes
from nbsym.notation.tex.rows import content
from nbsym.notation.tex.tokens import FONTS, Tokens

APPROXIMATE = (r"\approx", r"\simeq", r"\cong")
_PRINTED = re.compile(r"[+-]?(\d*)(?:\.(\d+))?(\\%)?(?:\\cdot10\^([+-]?\d+))?(\\dots)?")
_DECIMAL = re.compile(r"(\d*\.(\d+))(\\%)?")
_DOTTED = re.compile(r"(?<![\d.])[1-9]\d{0,2}\.\d{3}(?!\d)")
_ODDS = re.compile(r"\([\d.]+/[\d.]+\)")  # as a:b is spelt once tidied
_MOST_MISTYPED = 12  # decimals that are tried
_ROUGHLY = Rational(1, 10)  # how far "about 1000" may be off before it is refuted


@dataclass(frozen=True)
class Side:
    tree: Basic  # with no unknowns
    tokens: Tokens = ()

    @property
    def text(self) -> str:
        return "".join(
            text for text in content(self.tokens) if text not in (*FONTS, "{", "}", r"\boldsymbol")
        )

    @property
    def decimals(self) -> list[tuple[Rational, Rational]]:
        """Each decimal in it, with half a unit of its last digit."""
        typed = "".join(content(self.tokens))
        found = [
            (digits, len(places), 100 if percent else 1)
            for digits, places, percent in _DECIMAL.findall(typed)
        ]
        return [
            (nodes.number(digits) / scale, Rational(1, 2 * scale * 10**places))
            for digits, places, scale in found
        ]

    @property
    def value(self) -> Expr:
        return value_of(self.tree)

    @property
    def half_digit(self) -> Rational | None:
        """Half a unit of its last digit, if it is a lone number."""
        printed = _PRINTED.fullmatch(self.text)
        if not printed or not (printed[1] or printed[2]):
            return None
        places = len(printed[2] or "") + 2 * bool(printed[3]) - int(printed[4] or 0)
        return Rational(2 if printed[5] else 1, 2) / Rational(10) ** places

    @property
    def is_whole(self) -> bool:
        return self.text.lstrip("+-").isdigit()


def is_number(tree: Basic) -> bool:
    return not any(
        isinstance(part, made.Construct)
        or (made.is_lone(part) and counted(part) is None)
        or nodes.is_claim(part)
        for part in made.parts_of(tree)
    )


def value_of(tree: Basic) -> Expr:
    value = nodes.evaluated(
        made.rewritten(tree, lambda part: counted(part) if isinstance(part, AppliedUndef) else None)
    )
    if not value.is_number or not value.is_real:
        raise InputError("This has no real value.")
    return value


def shown(value: Expr) -> str:
    return str(value) if value.is_Integer else f"{float(value):.6g}"


def compared(
    left: Side, relation: str, right: Side, rounded: set[Rational], *, is_count: bool = True
) -> tuple[str, str]:
    """The status and its reason. `rounded` are the earlier results that were printed rounded."""
    gap = _settled(left.value - right.value)
    if relation not in ("=", *APPROXIMATE):
        holds = {"<": gap < 0, r"\le": gap <= 0, ">": gap > 0, r"\ge": gap >= 0, r"\ne": gap != 0}[relation]
        return ("proved", "") if holds else ("refuted", "")
    gap, is_approximate = abs(gap), relation != "="
    halves = [
        side.half_digit for side in (left, right) if side.half_digit and (is_approximate or not side.is_whole)
    ]
    allowed = max(halves, default=S.Zero)
    if gap <= allowed:
        return "proved", ""
    if (
        is_approximate
        and (not halves or any(side.is_whole or _has_one_digit(side) for side in (left, right)))
        and (gap <= abs(left.value) * _ROUGHLY or not halves)
    ):
        return "undecided", "It is unclear how close this approximation is meant to be."
    if any(side.is_whole for side in (left, right)) and gap <= S.Half and abs(left.value) > 1:
        return "undecided", r"The sides agree only when rounded to a whole number. Write \approx."
    if is_count and right.is_whole and left.value > 1 and 0 < right.value - left.value < 1:
        return "undecided", "It holds if the result is rounded up, as a sample size is."
    if 0 < left.value - right.value < 2 * allowed and right.value >= (0 if is_approximate else 20 * allowed):
        return "undecided", "Its last digit is cut off, not rounded."
    if not halves and (_is_mistyped(left, right) or _is_mistyped(right, left)):
        return "refuted", ""
    if gap <= allowed + _spread(left, rounded, is_result=False) + _spread(right, rounded, is_result=True):
        return "undecided", "The sides differ, but by no more than the rounding of their operands explains."
    if (
        r"\%" in left.text + right.text
        and "100" in left.text
        and abs(left.value / 100 - right.value) <= allowed
    ):
        return "undecided", r"The sides agree if the 100 only turns a share into a percentage. Write 100\%."
    if (
        right.half_digit
        and 1 < right.value <= 100
        and abs(100 * left.value - right.value) <= right.half_digit
    ):
        return "undecided", r"It holds if the result is a percentage. Write \% after it."
    if (
        _ODDS.fullmatch(left.text)
        and left.value > 0
        and abs(left.value / (1 + left.value) - right.value) <= allowed
    ):
        return "undecided", "It holds if odds are turned into a probability."
    if _holds_in_thousands(left, right, allowed):
        return "undecided", r"It holds if a point separates thousands. Write 1\,000."
    for base in (10, 2) if made.holds(left.tree, log) else ():
        rebased = made.rewritten(left.tree, {each: each / log(base) for each in left.tree.atoms(log)}.get)
        if abs(_settled(value_of(rebased) - right.value)) <= allowed:
            return "undecided", rf"It holds for logarithms to base {base}. Write \log_{{{base}}}."
    return "refuted", ""


def _is_mistyped(side: Side, other: Side) -> bool:
    """Whether exchanging two neighbouring digits makes the sides exactly equal, which rounding would not."""
    for typed, places, _ in _DECIMAL.findall("".join(content(side.tokens)))[:_MOST_MISTYPED]:
        for at in range(len(typed) - len(places), len(typed) - 1) if 3 <= len(places) <= 8 else ():
            meant = {
                nodes.number(typed): nodes.number(typed[:at] + typed[at + 1] + typed[at] + typed[at + 2 :])
            }
            with suppress(InputError):
                if value_of(made.rewritten(side.tree, meant.get)) == other.value:
                    return True
    return False


def _holds_in_thousands(left: Side, right: Side, allowed: Rational) -> bool:
    dotted = [
        nodes.number(found)
        for side in (left, right)
        for found in _DOTTED.findall("".join(content(side.tokens)))
    ]
    scaled = made.rewritten(
        made.difference(left.tree, right.tree), {each: 1000 * each for each in dotted}.get
    )
    # A factor of 1.000 leaves no trace in the tree.
    gaps = (value_of(scaled), 1000 * left.value - right.value, left.value - 1000 * right.value)
    return bool(dotted) and any(abs(gap) <= allowed for gap in gaps)


def _has_one_digit(side: Side) -> bool:
    """As in "about 10%" or "about 0.3"."""
    return (
        side.half_digit is not None
        and len(re.sub(r"\D", "", side.text).strip("0")) == 1
        and side.text.endswith(r"0\%")
    )


def _settled(gap: Expr) -> Expr:
    """A gap with roots or logarithms in it, to 40 digits."""
    return gap if gap.is_Rational else Rational(str(gap.evalf(40, chop=1e-30)))


def _spread(side: Side, rounded: set[Rational], *, is_result: bool) -> Expr:
    """How far the side moves if each operand that may have been rounded is off by half its last digit."""
    spread = S.Zero
    for value, half in side.decimals if side.half_digit is None else ():
        significant = len(str(value / (2 * half)))
        if value in rounded or significant > 2 or (is_result and significant > 1):
            moved = made.rewritten(side.tree, {value: value + half, -value: -value - half}.get)
            spread += abs(_settled(value_of(moved) - side.value))
    if not side.tokens:  # an example's numbers were put in
        for value in rounded & {part for part in made.parts_of(side.tree) if part.is_Rational}:
            half = Rational(1, 2 * 10 ** len(str(float(value)).partition(".")[2]))
            spread += abs(
                _settled(value_of(made.rewritten(side.tree, {value: value + half}.get)) - side.value)
            )
    return spread
