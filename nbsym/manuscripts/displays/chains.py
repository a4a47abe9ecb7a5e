"""A chain of relations, link by link: what each defines, supposes or claims."""

import re
from dataclasses import dataclass, field, replace

from sympy import Basic

from nbsym.algebra.model import name_of
from nbsym.errors import InputError
from nbsym.manuscripts.deciding.arithmetic import (
    APPROXIMATE,
    PrintedNumber,
    compared,
    differ_by_a_unit_of_time,
    is_numeric,
)
from nbsym.manuscripts.deciding.claims import ClaimJudge
from nbsym.manuscripts.deciding.examples import ExampleJudge
from nbsym.manuscripts.deciding.slips import TypedLink
from nbsym.manuscripts.declarations import declare_outcomes, declare_shares
from nbsym.manuscripts.displays.defining import DefinitionJudge
from nbsym.manuscripts.knowledge import GivenValue, Knowledge
from nbsym.manuscripts.meaning.matrices import paired_entries
from nbsym.manuscripts.reading.constructs import Cases, Matrix, Probability
from nbsym.manuscripts.reading.trees import contains, is_lone, is_quantity, rewritten, symbols_in
from nbsym.manuscripts.scope import LinkScope, Premise
from nbsym.manuscripts.verdicts import WORST_FIRST, Link
from nbsym.notation import nodes
from nbsym.notation.tex import words
from nbsym.notation.tex.macros.input import lexed
from nbsym.notation.tex.marks import (
    ALL_RELATIONS,
    DEFINED_BY,
    DEFINES,
    ONLY_EXACT,
    RELATIONS,
    content,
    has_any,
)
from nbsym.notation.tex.tokens import Tokens, Unreadable, spelt, split
from nbsym.notation.text import to_text
from nbsym.proof.limits import Unsupported

_SET = re.compile(r"\\\{.*(\||\\mid|:|,).*\\\}")
_WORDED = re.compile(r"^[^+-]*\\(text|mbox)\w*\{ ?[A-Za-z:]+ [A-Za-z ]+\}[^+-]*$")
_TERM = re.compile(r"-?\\?\w+(?:_\{[^{}]*\})?")
_LIMIT = re.compile(r"\\?lim_(?!.*P.{0,2}\()")  # with no probability in it
_TABLE = re.compile(r"begin\{(array|tabular)|matrix")
_NOT_CLAIMS = (r"\sim", r"\to", r"\in", r"\subset")


@dataclass
class ChainJudge:
    """It may go on over several rows or displays."""

    knowledge: Knowledge
    scope: LinkScope
    learns_only: bool = False  # in the running text, which teaches but is not checked
    last: Tokens = ()  # its last side so far
    head: Basic | None = None  # its first side
    length: int = 0  # in links
    is_verified: bool = False  # whether a link of it is proved
    unproved: list[Premise] = field(default_factory=list)  # what it asserts or supposes

    def links(self, tokens: Tokens) -> list[Link]:
        self.knowledge.reader.within([*self.last, *tokens])
        sides, relations = split(tokens, ALL_RELATIONS)
        if relations and has_any(tokens, (r"\lor",)) and not self.scope.is_condition:
            tree = self.knowledge.reader.value(tokens)
            return [
                Link("undecided") if self.learns_only else ClaimJudge(tree, self.scope, self.knowledge).link()
            ]
        if not content(sides[0]):
            sides[0] = self.last
        if len(sides) > 1 and not content(sides[-1]) and content(sides[-2]):  # the next display goes on
            sides, relations = sides[:-1], relations[:-1]
        self.last = sides[-1]
        if not relations or any(mark.text in _NOT_CLAIMS for mark in relations):
            return [self._without_claim(sides, [mark.text for mark in relations])]
        if _is_ordering(sides, relations):
            return [Link("condition", reason="It puts symbols in order.")]
        trees = [self._read(side) for side in sides]
        if not self.length and isinstance(trees[0], Basic):
            self.head = trees[0]
        links = []
        for place, relation in enumerate(relations):
            typed = TypedLink(sides[place], relation.text, sides[place + 1])
            try:
                link = self._link(trees[place], trees[place + 1], typed)
            except Unsupported as error:
                link = Link("undecided", reason=f"It is not decided, because {error}.")
            except InputError as error:
                link = Link("unreadable", reason=str(error))
            self.length, self.is_verified = self.length + 1, self.is_verified or link.status == "proved"
            links.append(replace(link, source=str(typed)))
        self.knowledge.seen |= symbols_in(*(tree for tree in trees if isinstance(tree, Basic)))
        return links

    def _read(self, side: Tokens) -> Basic | InputError:
        if content(side)[-1:] == [","]:  # some authors end every row with a comma
            side = side[: max(place for place, token in enumerate(side) if token.text == ",")]
        try:
            return self.knowledge.reader.value(side)
        except InputError as error:
            return error

    def _without_claim(self, sides: list[Tokens], relations: list[str]) -> Link:
        if relations[-1:] == [r"\in"]:
            declare_outcomes(self.knowledge, sides[-2], sides[-1])
        if self.scope.is_condition:
            return Link("condition")
        texts = [token.text for token in sides[0]]
        may_hide_a_claim = set(texts) & set(RELATIONS) or texts.count("{") != texts.count("}")
        is_table = any(_TABLE.search(text) for text in texts)
        if not relations and may_hide_a_claim and isinstance(error := self._read(sides[0]), InputError):
            return Link("no_claim") if is_table else Link("unreadable", reason=str(error))
        if relations and relations[0] == "=" and r"\sim" not in relations:
            return Link("unreadable", reason=ONLY_EXACT)
        return Link("no_claim")

    def _link(self, left: Basic | InputError, right: Basic | InputError, typed: TypedLink) -> Link:
        relation = typed.relation
        if relation == DEFINED_BY:
            left, right, relation = right, left, DEFINES
        if isinstance(left, InputError) or isinstance(right, InputError):
            return self._unread(left, right, typed)
        if relation == DEFINES:
            return self._defining(typed).declared(left, right)
        if relation not in (*RELATIONS, *APPROXIMATE):
            if self.scope.is_condition:
                return Link("condition")
            raise Unreadable(ONLY_EXACT, ())
        tree = nodes.compare([left, right], [RELATIONS.get(relation, "==")])
        link = self._judged(tree, typed)
        is_posed = (
            link.status == "definition" and is_numeric(right) and not self.length and not is_quantity(left)
        )
        is_open = (link.status in ("condition", "undecided") or is_posed) and relation not in APPROXIMATE
        if is_open and not (is_numeric(left) and is_numeric(right)):
            kind = "hypothesis" if link.status == "condition" else "earlier line"
            self.unproved.append(Premise(tree, self.scope.origin._replace(kind=kind, text=str(typed))))
        return link if link.read_as else replace(link, read_as=to_text(tree, as_typed=True))

    def _defining(self, typed: TypedLink) -> DefinitionJudge:
        return DefinitionJudge(self.knowledge, self.scope, typed, not self.length, self.learns_only)

    def _unread(self, left: Basic | InputError, right: Basic | InputError, typed: TypedLink) -> Link:
        if self.scope.is_condition:
            return Link("condition", reason="It cannot be read, so it is not used.")
        may_define = (
            isinstance(left, Basic) and typed.relation in ("=", DEFINES, *APPROXIMATE) and not self.length
        )
        if may_define and (link := self._defining(typed).opaque(left, is_declared=typed.relation == DEFINES)):
            return link
        texts = [spelt(typed.left), spelt(typed.right)]
        is_limit = isinstance(left, Probability) and _LIMIT.match(texts[1])
        if may_define and is_limit and not self.scope.follows:
            return Link("definition", reason="It ties a probability to a limit, which is not used.")
        if typed.relation == "=" and any(_SET.fullmatch(text) for text in texts):
            return Link("no_claim", reason="It is about sets.")
        is_worded = isinstance(right, InputError) and _WORDED.search(texts[1])
        if self.length and typed.relation == "=" and is_worded:
            return Link("definition", reason="One side is the other in words.")
        if typed.relation in ("<", r"\le") and {r"\dots", r"\infty"} & set(texts):
            return Link("condition")
        raise left if isinstance(left, InputError) else right

    def _judged(self, tree: Basic, typed: TypedLink) -> Link:
        (left, right), defining = tree.args, self._defining(typed)
        if is_numeric(left) and is_numeric(right):
            return self._arithmetic(
                PrintedNumber(left, typed.left), typed.relation, PrintedNumber(right, typed.right)
            )
        if tree.is_Equality and (is_numeric(left) or is_numeric(right)):
            return self._with_number(tree, typed)
        if self.scope.is_condition:
            is_choice = tree.is_Equality and words.CHOOSING.search(self.scope.words)
            return (defining.fresh(left, right) if is_choice else None) or Link("condition")
        if tree.is_Equality and (
            link := defining.in_words(left, right, self.head) or defining.link(left, right)
        ):
            return link
        return Link("undecided") if self.learns_only else self._claimed(tree, typed)

    def _claimed(self, tree: Basic, typed: TypedLink) -> Link:
        expanded = self.knowledge.expansion(self.scope.pinned).of(tree)
        if contains(expanded, Matrix) and tree.is_Equality:
            return self._matrices(*expanded.args)
        if typed.relation in APPROXIMATE and contains(expanded, Cases):
            return Link("undecided", reason="An approximation is not checked.")
        scope = self.scope if typed.relation not in APPROXIMATE else self.scope.doubting(typed.relation)
        link = ClaimJudge(tree, replace(scope, opens=not self.length), self.knowledge, typed).link()
        return (link.status == "undecided" and self._as_condition(tree)) or link

    def _as_condition(self, tree: Basic) -> Link | None:
        """What could not be decided may be no claim: an order of new symbols, a rule, or a condition again."""
        scope = self.scope
        is_order = all(self.knowledge.is_fresh(side, scope.pinned) for side in tree.args)
        if not tree.is_Equality and (is_order or words.RULE.search(scope.words)):
            return Link("condition")
        for line in reversed(scope.earlier or self.knowledge.remarks):
            if line.origin.kind == "hypothesis" and _is_renamed(line.claim, tree):
                return Link("condition", reason="It repeats a condition.", used=(line.origin,))
        return None

    def _arithmetic(self, left: PrintedNumber, relation: str, right: PrintedNumber) -> Link:
        is_count = (
            self.head is None or not is_lone(self.head) or words.COUNT.search(name_of(self.head).lower())
        )
        link = compared(left, relation, right, self.knowledge.rounded, is_count=bool(is_count))
        may_convert = link.status == "refuted" and self.knowledge.has_units_of_time
        if may_convert and differ_by_a_unit_of_time(left.value, right.value):
            return Link("undecided", reason="It holds if its sides are in different units of time.")
        if link.status != "refuted" and relation in ("=", *APPROXIMATE) and left.value != right.value:
            printed = [right.value] if right.half_digit else [value for value, _ in right.decimals]
            self.knowledge.rounded.update(printed)
        return link

    def _with_number(self, tree: Basic, typed: TypedLink) -> Link:
        is_first = is_numeric(tree.lhs)
        formula = tree.rhs if is_first else tree.lhs
        number = PrintedNumber(tree.lhs, typed.left) if is_first else PrintedNumber(tree.rhs, typed.right)
        knowledge, scope = self.knowledge, self.scope
        if not scope.is_condition and declare_shares(knowledge, formula, number.tree, scope.pinned):
            return Link("definition", reason="Its entries are taken as shares of a whole.")
        if scope.is_condition or self.learns_only:
            if self.learns_only or words.CHOOSING.search(scope.words) or not number.is_whole:
                self._give(formula, number, is_result=False)
            return Link("condition" if scope.is_condition else "undecided")
        is_exact = number.is_whole and typed.relation == "="
        is_given = is_quantity(formula) and not scope.is_implied and not self.length
        is_law = is_exact and number.value in (0, 1) and not is_given
        if is_law or (is_exact and not is_quantity(formula)):
            link = ClaimJudge(tree, scope, knowledge, typed).link()
            if link.status == "proved" or (is_law and not knowledge.values):
                return link
        example = ExampleJudge(
            formula, typed.relation, number, scope, knowledge, not self.length, self.is_verified
        ).link()
        if is_law and example.status != "proved":
            return link
        if example.status in ("proved", "definition") and not scope.is_implied:
            is_result = example.status == "proved" or bool(self.length)
            for subject in dict.fromkeys([formula, self.head]):
                self._give(subject, number, is_result=is_result)
            if example.status == "proved" and number.half_digit and not number.is_whole:
                knowledge.rounded.add(number.value)
        return example

    def _give(self, subject: Basic | None, number: PrintedNumber, *, is_result: bool) -> None:
        knowledge = self.knowledge
        if subject is None or not is_quantity(subject) or knowledge.is_index_or_variable(subject):
            return
        is_passing = self.scope.is_limited and not self.learns_only and not self.scope.is_condition
        origin, sentence = self.scope.origin._replace(kind="value"), -1 if is_passing else knowledge.sentence
        knowledge.give(subject, GivenValue(number.value, origin, sentence, is_result))

    def _matrices(self, left: Basic, right: Basic) -> Link:
        links = []
        for one, other in paired_entries(left, right):
            if is_numeric(one) and is_numeric(other):
                printed = [] if not other.is_Rational else _decimal_tokens(other)
                links.append(self._arithmetic(PrintedNumber(one), "=", PrintedNumber(other, printed)))
            else:
                links.append(ClaimJudge(nodes.equation(one, other), self.scope, self.knowledge).link())
        return min(links, key=lambda link: WORST_FIRST.index(link.status))


def _is_ordering(sides: list[Tokens], relations: Tokens) -> bool:
    """As in 0 = c_0 < c_1 < ... < c_k = infinity."""
    texts, marks = ["".join(content(side)) for side in sides], {mark.text for mark in relations}
    return r"\dots" in texts and bool(marks & {"<", r"\le"}) and all(map(_TERM.fullmatch, texts))


def _is_renamed(old: Basic, new: Basic) -> bool:
    """Whether `new` is `old`, with at most one symbol in the place of another."""
    before, after = symbols_in(old), symbols_in(new)
    renamed = dict(zip(before - after, after - before, strict=False))
    return len(before ^ after) <= 2 and len(before) > 2 and rewritten(old, renamed.get) == new


def _decimal_tokens(number: Basic) -> Tokens:
    """An entry of a matrix as the decimal that it must have been typed as."""
    return lexed(str(number) if number.is_Integer else repr(float(number)))
