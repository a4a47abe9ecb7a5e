"""A chain of relations, link by link: what each defines, supposes or claims."""

import re
from dataclasses import dataclass, field, replace

from sympy import Basic, Symbol

from nbsym.algebra.model import name_of
from nbsym.errors import InputError
from nbsym.manuscripts.deciding.arithmetic import APPROXIMATE, Side, compared, is_number, shown
from nbsym.manuscripts.deciding.claims import Claim, Written
from nbsym.manuscripts.deciding.examples import Example, is_quantity
from nbsym.manuscripts.defining import Defining
from nbsym.manuscripts.knowledge import Knowledge, Premise, Scope, Value
from nbsym.manuscripts.meaning.matrices import paired_entries
from nbsym.manuscripts.reading import constructs as made
from nbsym.manuscripts.verdicts import WORST_FIRST, Link
from nbsym.notation import nodes
from nbsym.notation.tex import words
from nbsym.notation.tex.rows import content, has_any
from nbsym.notation.tex.tidying import ALL_RELATIONS, DEFINED_BY, DEFINES, ONLY_EXACT, RELATIONS
from nbsym.notation.tex.tokens import Tokens, Unreadable, spelt, split, tokenize
from nbsym.notation.text import to_text
from nbsym.proof.limits import Unsupported

_SET = re.compile(r"\\\{.*(\||\\mid|:|,).*\\\}")
_WORDED = re.compile(r"^[^+-]*\\(text|mbox)\w*\{ ?[A-Za-z:]+ [A-Za-z ]+\}[^+-]*$")
_TERM = re.compile(r"-?\\?\w+(?:_\{[^{}]*\})?")
_LIMIT = re.compile(r"\\?lim_(?!.*P.{0,2}\()")  # with no probability in it
NOT_CLAIMS = (r"\sim", r"\to", r"\in", r"\subset")


@dataclass
class Chain:
    """It may go on over several rows or displays."""

    knowledge: Knowledge
    scope: Scope
    is_quiet: bool = False  # in the running text, which teaches but is not checked
    last: Tokens = ()
    head: Basic | None = None
    length: int = 0  # in links
    is_verified: bool = False
    open: list[Premise] = field(default_factory=list)  # what it asserts or supposes without proof

    def links(self, tokens: Tokens) -> list[Link]:
        self.knowledge.reader.within([*self.last, *tokens])
        sides, relations = split(tokens, ALL_RELATIONS)
        if relations and has_any(tokens, (r"\lor",)) and not self.scope.is_condition:
            tree = self.knowledge.reader.value(tokens)
            return [Link("undecided") if self.is_quiet else Claim(tree, self.scope, self.knowledge).link()]
        if not content(sides[0]):
            sides[0] = self.last
        if len(sides) > 1 and not content(sides[-1]) and content(sides[-2]):  # the next display goes on
            sides, relations = sides[:-1], relations[:-1]
        self.last = sides[-1]
        if not relations or any(mark.text in NOT_CLAIMS for mark in relations):
            return [self._without_claim(sides, [mark.text for mark in relations])]
        if _is_ordering(sides, relations):
            return [Link("condition", reason="It puts symbols in order.")]
        trees = [self._read(side) for side in sides]
        if not self.length and isinstance(trees[0], Basic):
            self.head = trees[0]
        links = []
        for place, relation in enumerate(relations):
            written = Written(sides[place], relation.text, sides[place + 1])
            try:
                link = self._link(trees[place], trees[place + 1], written)
            except Unsupported as error:
                link = Link("undecided", reason=f"It is not decided, because {error}.")
            except InputError as error:
                link = Link("unreadable", reason=str(error))
            self.length, self.is_verified = self.length + 1, self.is_verified or link.status == "proved"
            links.append(replace(link, source=str(written)))
        self.knowledge.seen |= {
            part
            for tree in trees
            if isinstance(tree, Basic)
            for part in made.parts_of(tree)
            if made.is_lone(part)
        }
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
            self.knowledge.declare_range(sides[-2], sides[-1])
        if self.scope.is_condition:
            return Link("condition")
        texts = [token.text for token in sides[0]]
        if (
            not relations
            and (set(texts) & set(RELATIONS) or texts.count("{") != texts.count("}"))
            and isinstance(error := self._read(sides[0]), InputError)
        ) and not any(
            token.text.startswith((r"\begin{array", r"\begin{tabular")) or "matrix" in token.text
            for token in sides[0]
        ):
            return Link("unreadable", reason=str(error))
        if relations and relations[0] == "=" and r"\sim" not in relations:
            return Link("unreadable", reason=ONLY_EXACT)
        return Link("no_claim")

    def _link(self, left: Basic | InputError, right: Basic | InputError, written: Written) -> Link:
        relation, defining = written.relation, Defining(self.knowledge, self.scope, opens=not self.length)
        if relation == DEFINED_BY:
            left, right, relation = right, left, DEFINES
        if isinstance(left, InputError) or isinstance(right, InputError):
            return self._unread(left, right, written, defining)
        if relation == DEFINES:
            return defining.declared(left, right)
        if relation not in (*RELATIONS, *APPROXIMATE):
            if self.scope.is_condition:
                return Link("condition")
            raise Unreadable(ONLY_EXACT, ())
        tree = nodes.compare([left, right], [RELATIONS.get(relation, "==")])
        link = self._judged(tree, written, defining)
        is_posed = (
            link.status == "definition" and is_number(right) and not self.length and not is_quantity(left)
        )
        is_open = (link.status in ("condition", "undecided") or is_posed) and relation not in APPROXIMATE
        if is_open and not (is_number(left) and is_number(right)):
            kind = "hypothesis" if link.status == "condition" else "earlier line"
            self.open.append(Premise(tree, self.scope.origin._replace(kind=kind, text=str(written))))
        return link if link.read_as else replace(link, read_as=to_text(tree, as_typed=True))

    def _unread(
        self, left: Basic | InputError, right: Basic | InputError, written: Written, defining: Defining
    ) -> Link:
        if self.scope.is_condition:
            return Link("condition", reason="It cannot be read, so it is not used.")
        may_define = (
            isinstance(left, Basic) and written.relation in ("=", DEFINES, *APPROXIMATE) and not self.length
        )
        if may_define and (link := defining.opaque(left, is_declared=written.relation == DEFINES)):
            return link
        texts = [spelt(written.left), spelt(written.right)]
        if (
            may_define
            and isinstance(left, made.Probability)
            and _LIMIT.match(texts[1])
            and not self.scope.follows
        ):
            return Link("definition", reason="It ties a probability to a limit, which is not used.")
        if written.relation == "=" and any(_SET.fullmatch(text) for text in texts):
            return Link("no_claim", reason="It is about sets.")
        if (
            self.length
            and written.relation == "="
            and isinstance(right, InputError)
            and _WORDED.search(texts[1])
        ):
            return Link("definition", reason="One side is the other in words.")
        if written.relation in ("<", r"\le") and {r"\dots", r"\infty"} & set(texts):
            return Link("condition")
        raise left if isinstance(left, InputError) else right

    def _judged(self, tree: Basic, written: Written, defining: Defining) -> Link:
        left, right = tree.args
        if is_number(left) and is_number(right):
            return self._arithmetic(Side(left, written.left), written.relation, Side(right, written.right))
        if tree.is_Equality and (is_number(left) or is_number(right)):
            return self._with_number(tree, written)
        if self.scope.is_condition:
            is_choice = tree.is_Equality and words.CHOOSING.search(self.scope.words)
            return (defining.fresh(left, right) if is_choice else None) or Link("condition")
        if tree.is_Equality and (link := defining.in_words(left, right, self.head)):
            return link
        if tree.is_Equality and (link := defining.link(left, right, written, is_quiet=self.is_quiet)):
            return link
        if self.is_quiet:
            return Link("undecided")
        expanded = self.knowledge.expansion(self.scope.pinned).of(tree)
        if made.holds(expanded, made.Grid) and tree.is_Equality:
            return self._matrices(*expanded.args)
        if written.relation in APPROXIMATE and made.holds(expanded, made.Cases):
            return Link("undecided", reason="An approximation is not checked.")
        scope = self.scope if written.relation not in APPROXIMATE else self.scope.doubting(written.relation)
        link = Claim(tree, replace(scope, opens=not self.length), self.knowledge, written).link()
        is_order = all(self.knowledge.is_fresh(side, scope.pinned) for side in tree.args)
        if (
            link.status == "undecided"
            and not tree.is_Equality
            and (is_order or words.RULE.search(scope.words))
        ):
            return Link("condition")
        for line in reversed(scope.earlier or self.knowledge.remarks) if link.status == "undecided" else ():
            if line.origin.kind == "hypothesis" and _is_renamed(line.claim, tree):
                return Link("condition", reason="It repeats a condition.", used=(line.origin,))
        return link

    def _arithmetic(self, left: Side, relation: str, right: Side) -> Link:
        is_count = (
            self.head is None or not made.is_lone(self.head) or words.COUNT.search(name_of(self.head).lower())
        )
        status, reason = compared(left, relation, right, self.knowledge.rounded, is_count=bool(is_count))
        if status != "refuted" and relation in ("=", *APPROXIMATE):
            if left.value != right.value:
                printed = [right.value] if right.half_digit else [value for value, _ in right.decimals]
                self.knowledge.rounded.update(printed)
            return Link(status, reason=reason)
        sides = shown(left.value), shown(right.value)
        return Link(status, reason=reason, sides=sides if status == "refuted" else None)

    def _with_number(self, tree: Basic, written: Written) -> Link:
        is_first = is_number(tree.lhs)
        formula = tree.rhs if is_first else tree.lhs
        number = Side(tree.lhs, written.left) if is_first else Side(tree.rhs, written.right)
        knowledge, scope = self.knowledge, self.scope
        if not scope.is_condition and knowledge.declare_shares(formula, number.tree, scope.pinned):
            return Link("definition", reason="Its entries are taken as shares of a whole.")
        if scope.is_condition or self.is_quiet:
            if self.is_quiet or words.CHOOSING.search(scope.words) or not number.is_whole:
                self._give(formula, number, is_result=False)
            return Link("condition" if scope.is_condition else "undecided")
        is_exact = number.is_whole and written.relation == "="
        is_law = (
            is_exact
            and number.value in (0, 1)
            and (not is_quantity(formula) or scope.is_implied or bool(self.length))
        )
        if is_law or (is_exact and not is_quantity(formula)):
            link = Claim(tree, scope, knowledge, written).link()
            if link.status == "proved" or (is_law and not knowledge.values):
                return link
        example = Example(
            formula, written.relation, number, scope, knowledge, not self.length, self.is_verified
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

    def _give(self, subject: Basic | None, number: Side, *, is_result: bool) -> None:
        knowledge = self.knowledge
        if (
            subject is None
            or not is_quantity(subject)
            or subject in knowledge.variables.ranges
            or knowledge.variables.seen.get(subject)
        ):
            return
        if not (
            isinstance(subject, Symbol)
            and (
                knowledge.reader.names.is_index(subject.name)
                or subject.name in knowledge.vocabulary.model.size_names
            )
        ):
            origin = self.scope.origin._replace(kind="value")
            is_passing = self.scope.is_limited and not self.is_quiet and not self.scope.is_condition
            knowledge.give(
                subject, Value(number.value, origin, -1 if is_passing else knowledge.sentence, is_result)
            )

    def _matrices(self, left: Basic, right: Basic) -> Link:
        links = []
        for one, other in paired_entries(left, right):
            if is_number(one) and is_number(other):
                printed = [] if not other.is_Rational else _decimal_tokens(other)
                links.append(self._arithmetic(Side(one), "=", Side(other, printed)))
            else:
                links.append(Claim(made.equation(one, other), self.scope, self.knowledge).link())
        return min(links, key=lambda link: WORST_FIRST.index(link.status))


def _is_ordering(sides: list[Tokens], relations: Tokens) -> bool:
    """As in 0 = c_0 < c_1 < ... < c_k = infinity."""
    texts, marks = ["".join(content(side)) for side in sides], {mark.text for mark in relations}
    return r"\dots" in texts and bool(marks & {"<", r"\le"}) and all(map(_TERM.fullmatch, texts))


def _is_renamed(old: Basic, new: Basic) -> bool:
    """Whether `new` is `old`, with at most one symbol in the place of another."""
    before, after = ({part for part in made.parts_of(tree) if made.is_lone(part)} for tree in (old, new))
    renamed = dict(zip(before - after, after - before, strict=False))
    return len(before ^ after) <= 2 and len(before) > 2 and made.rewritten(old, renamed.get) == new


def _decimal_tokens(number: Basic) -> Tokens:
    """An entry of a matrix as the decimal that it must have been typed as."""
    return tokenize(str(number) if number.is_Integer else repr(float(number)))


def premises_in(tokens: Tokens, knowledge: Knowledge, scope: Scope) -> list[Premise]:
    """The links of a chain that is supposed. Raises InputError if one cannot be read."""
    knowledge.reader.within(tokens)
    sides, relations = split(tokens, ALL_RELATIONS)
    if not relations or any(mark.text not in RELATIONS for mark in relations):
        raise InputError("A condition needs one of the relations =, <, >, \\le, \\ge and \\ne.")
    trees = [knowledge.reader.value(side) for side in sides]
    origin = scope.origin._replace(kind="hypothesis", text=spelt(tokens))
    return [
        Premise(nodes.compare(trees[place : place + 2], [RELATIONS[mark.text]]), origin)
        for place, mark in enumerate(relations)
    ]
