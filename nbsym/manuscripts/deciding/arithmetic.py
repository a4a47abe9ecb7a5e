"""Comparing two numbers, of which a printed result may be rounded."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from sympy import Basic, Expr, Rational, Rel, S, log
from sympy.core.function import AppliedUndef

from nbsym.errors import InputError
from nbsym.manuscripts.meaning.lowering import factorial_value
from nbsym.manuscripts.reading.constructs import Construct
from nbsym.manuscripts.reading.trees import contains, found_in, is_lone, rewritten, subtrees
from nbsym.manuscripts.verdicts import Link
from nbsym.notation import nodes
from nbsym.notation.tex.marks import RELATIONS, content
from nbsym.notation.tex.tokens import FONT_MARKUP, Tokens, without

APPROXIMATE = (r"\approx", r"\simeq", r"\cong")
_PRINTED = re.compile(r"[+-]?(\d*)(?:\.(\d+))?(\\%)?(?:\\cdot10\^([+-]?\d+))?(\\dots)?")
_DECIMAL = re.compile(r"(\d*\.(\d+))(\\%)?")
_DOTTED = re.compile(r"(?<![\d.])[1-9]\d{0,2}\.\d{3}(?!\d)")
_ODDS = re.compile(r"\([\d.]+/[\d.]+\)")  # as a:b is spelt once tidied
_TIME_FACTORS = (7, 12, 24, 52, 60, 365, 3600)
_MOST_MISTYPED = 12  # decimals that are tried
_ROUGHLY = Rational(1, 10)  # how far "about 1000" may be off before it is refuted, and = before it is doubted


@dataclass(frozen=True)
class PrintedNumber:
    tree: Basic  # with no unknowns
    tokens: Tokens = ()

    @property
    def text(self) -> str:
        return "".join(content(without(self.tokens, *FONT_MARKUP, r"\boldsymbol")))

    @property
    def typed(self) -> str:
        """With its braces, which keep apart the numbers of a fraction."""
        return "".join(content(self.tokens))

    @property
    def decimals(self) -> list[tuple[Rational, Rational]]:
        """Each decimal in it, with half a unit of its last digit."""
        found = []
        for digits, places, percent in _DECIMAL.findall(self.typed):
            unit = Rational(1, 100 if percent else 1)
            found.append((nodes.number(digits) * unit, unit / (2 * 10 ** len(places))))
        return found

    @cached_property
    def value(self) -> Expr:
        return numeric_value(self.tree)

    def value_with(self, changes: Mapping[Basic, Basic]) -> Expr:
        return numeric_value(rewritten(self.tree, changes.get))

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


def is_numeric(tree: Basic) -> bool:
    return not any(
        isinstance(part, Construct)
        or (is_lone(part) and factorial_value(part) is None)
        or nodes.is_claim(part)
        for part in subtrees(tree)
    )


def numeric_value(tree: Basic) -> Expr:
    value = nodes.evaluated(
        rewritten(tree, lambda part: factorial_value(part) if isinstance(part, AppliedUndef) else None)
    )
    if not value.is_number or not value.is_real:
        raise InputError("This has no real value.")
    return value


def differ_by_a_unit_of_time(left: Expr, right: Expr) -> bool:
    return any(left * factor == right or left == right * factor for factor in _TIME_FACTORS)


def in_digits(value: Expr) -> str:
    return str(value) if value.is_Integer else f"{float(value):.6g}"


def compared(
    left: PrintedNumber, relation: str, right: PrintedNumber, rounded: set[Rational], *, is_count: bool = True
) -> Link:
    """`rounded` are the earlier results that were printed rounded. A refutation gives both values."""
    gap = _settled(left.value - right.value)
    if relation in ("=", *APPROXIMATE):
        mismatch = _Mismatch(left, right, abs(gap), relation in APPROXIMATE)
        holds = mismatch.gap <= mismatch.allowed
        if holds and relation == "=" and mismatch.gap > _ROUGHLY * abs(mismatch.exact):
            return Link(
                "undecided", reason=r"It holds only by a rounding of more than a tenth. Write \approx."
            )
        if not holds and (excuse := mismatch.excuse(rounded, is_count=is_count)):
            return Link("undecided", reason=excuse)
    else:
        holds = bool(Rel(gap, 0, RELATIONS[relation]))
    return Link("proved") if holds else Link("refuted", sides=(in_digits(left.value), in_digits(right.value)))


@dataclass(frozen=True)
class _Mismatch:
    left: PrintedNumber
    right: PrintedNumber
    gap: Rational
    is_approximate: bool

    @cached_property
    def allowed(self) -> Rational:
        """Half the last digit of a side that may be a rounded result; 0 if neither may."""
        results = (side for side in (self.left, self.right) if self.is_approximate or not side.is_whole)
        return max((side.half_digit for side in results if side.half_digit), default=S.Zero)

    @property
    def exact(self) -> Expr:
        """The value of the side that is not the rounded result."""
        return self.left.value if self.right.half_digit == self.allowed else self.right.value

    def excuse(self, rounded: set[Rational], *, is_count: bool) -> str:
        """Why it may be no error; empty if it is one."""
        left, right = self.left, self.right
        if excuse := next(self._roundings(is_count=is_count), ""):
            return excuse
        if not self.allowed and (_is_mistyped(left, right) or _is_mistyped(right, left)):
            return ""
        spread = _spread(left, rounded, is_result=False) + _spread(right, rounded, is_result=True)
        if self.gap <= self.allowed + spread:
            return "The sides differ, but by no more than the rounding of their operands explains."
        return next(self._conventions(), "")

    def _roundings(self, *, is_count: bool) -> Iterator[str]:
        left, right, gap, allowed = self.left, self.right, self.gap, self.allowed
        has_whole = left.is_whole or right.is_whole
        is_rough = has_whole or _has_one_digit(left) or _has_one_digit(right)
        if self.is_approximate and (not allowed or (is_rough and gap <= abs(left.value) * _ROUGHLY)):
            yield "It is unclear how close this approximation is meant to be."
        if has_whole and gap <= S.Half and abs(left.value) > 1:
            yield r"The sides agree only when rounded to a whole number. Write \approx."
        if is_count and right.is_whole and left.value > 1 and 0 < right.value - left.value < 1:
            yield "It holds if the result is rounded up, as a sample size is."
        if 0 < left.value - right.value < 2 * allowed and right.value >= (
            0 if self.is_approximate else 20 * allowed
        ):
            yield "Its last digit is cut off, not rounded."

    def _conventions(self) -> Iterator[str]:
        left, right = self.left, self.right
        if r"\%" in left.text + right.text and "100" in left.text and self._gives(left.value / 100):
            yield r"The sides agree if the 100 only turns a share into a percentage. Write 100\%."
        if (
            right.half_digit
            and 1 < right.value <= 100
            and abs(100 * left.value - right.value) <= right.half_digit
        ):
            yield r"It holds if the result is a percentage. Write \% after it."
        if _ODDS.fullmatch(left.text) and left.value > 0 and self._gives(left.value / (1 + left.value)):
            yield "It holds if odds are turned into a probability."
        if self._holds_in_thousands():
            yield r"It holds if a point separates thousands. Write 1\,000."
        for base in (10, 2) if contains(left.tree, log) else ():
            if self._gives(left.value_with({each: each / log(base) for each in left.tree.atoms(log)})):
                yield rf"It holds for logarithms to base {base}. Write \log_{{{base}}}."

    def _gives(self, value: Expr) -> bool:
        """Whether the right side would be this value, rounded."""
        return bool(abs(_settled(value - self.right.value)) <= self.allowed)

    def _holds_in_thousands(self) -> bool:
        left, right = self.left, self.right
        dotted = map(nodes.number, _DOTTED.findall(f"{left.typed} {right.typed}"))
        if not (scaled := {each: 1000 * each for each in dotted}):
            return False
        # A factor of 1.000 leaves no trace in the tree.
        lefts = left.value_with(scaled), 1000 * left.value, left.value
        rights = right.value_with(scaled), right.value, 1000 * right.value
        return any(abs(one - other) <= self.allowed for one, other in zip(lefts, rights, strict=True))


def _is_mistyped(side: PrintedNumber, other: PrintedNumber) -> bool:
    """Whether exchanging two neighbouring digits makes the sides exactly equal, which rounding would not."""
    for typed, places, _ in _DECIMAL.findall(side.typed)[:_MOST_MISTYPED]:
        for at in range(len(typed) - len(places), len(typed) - 1) if 3 <= len(places) <= 8 else ():
            meant = typed[:at] + typed[at + 1] + typed[at] + typed[at + 2 :]
            with suppress(InputError):
                if side.value_with({nodes.number(typed): nodes.number(meant)}) == other.value:
                    return True
    return False


def _has_one_digit(side: PrintedNumber) -> bool:
    """As in "about 10%"."""
    return (
        side.half_digit is not None
        and len(re.sub(r"\D", "", side.text).strip("0")) == 1
        and side.text.endswith(r"0\%")
    )


def _settled(gap: Expr) -> Expr:
    """A gap with roots or logarithms in it, to 40 digits."""
    return gap if gap.is_Rational else Rational(str(gap.evalf(40, chop=1e-30)))


def _spread(side: PrintedNumber, rounded: set[Rational], *, is_result: bool) -> Expr:
    """How far the side moves if each operand that may have been rounded is off by half its last digit."""
    moves = []
    for value, half in side.decimals if side.half_digit is None else ():
        significant = len(str(value / (2 * half)))
        if value in rounded or significant > 2 or (is_result and significant > 1):
            moves.append({value: value + half, -value: -value - half})
    if not side.tokens:  # an example's numbers were put in
        for value in rounded & set(found_in(side.tree, Rational)):
            moves.append({value: value + Rational(1, 2 * 10 ** len(str(float(value)).partition(".")[2]))})
    return sum((abs(_settled(side.value_with(move) - side.value)) for move in moves), S.Zero)
