"""Whether an equals sign gives a symbol a meaning, ties a known quantity to the author's, or restates."""

from dataclasses import dataclass, replace

from sympy import Add, Basic, Indexed, Sum, Symbol
from sympy.core.function import AppliedUndef

from nbsym.algebra.model import name_of
from nbsym.errors import InputError
from nbsym.manuscripts.deciding.arithmetic import APPROXIMATE
from nbsym.manuscripts.deciding.attempts import Attempt
from nbsym.manuscripts.deciding.claims import Claim, Written
from nbsym.manuscripts.knowledge import Knowledge, Premise, Scope
from nbsym.manuscripts.reading import constructs as made
from nbsym.manuscripts.verdicts import Link
from nbsym.manuscripts.vocabulary import LIKELY_MEANINGS, PROPORTIONS, total
from nbsym.notation import nodes
from nbsym.notation.spelling import GREEK_NAMES
from nbsym.notation.tex import words
from nbsym.notation.text import to_text
from nbsym.proof.limits import Unsupported


@dataclass(frozen=True)
class Defining:
    knowledge: Knowledge
    scope: Scope
    opens: bool  # whether the link is the first of its chain

    def link(self, left: Basic, right: Basic, written: Written, *, is_quiet: bool) -> Link | None:
        """None if the link is a plain claim."""
        knowledge, pinned = self.knowledge, self.scope.pinned
        if self._is_solved_for(left) or self._is_solved_for(right) or self._rearranges(left, right):
            return None
        if written.relation in APPROXIMATE:
            return self.opaque(left) if self.opens else None
        if solved := self._renamed_solution(left, right, written):
            return solved
        if link := self.fresh(left, right, is_firm=not is_quiet or self._is_named):
            return link
        if (right not in knowledge.seen or made.is_lone(left) or isinstance(left, made.Construct)) and (
            link := self.fresh(right, left)
        ):
            return link
        if not self.opens:
            return self._part_by_part(left, right)
        if self._is_title(left, right):
            return Link("definition", reason="Its left side is taken as one new name, which is not used.")
        if (
            knowledge.vocabulary.may_be_redefined(left)
            and not self.scope.hypotheses
            and not self.scope.earlier
        ):
            return self._redefined(left, right, is_quiet=is_quiet)
        if (
            left not in knowledge.vocabulary
            and knowledge.definitions.of(left, pinned)
            and not self._is_circular(left, right)
        ):
            return self._restated(left, right, written, is_quiet=is_quiet)
        return self._tie(left, right, written)

    @property
    def _is_named(self) -> bool:
        return bool(words.NAMING.search(self.scope.words))

    @property
    def _is_marked_new(self) -> bool:
        """Whether a "let" or the like is meant for it, and not spent on a formula in the text."""
        *cues, rest = words.NEW_DEFINITION.split(self.scope.words)
        is_spent = words.FORMULA in rest and (rest.rstrip().endswith(".") or words.CONSEQUENCE.search(rest))
        return bool(cues) and not is_spent

    def _is_solved_for(self, side: Basic) -> bool:
        """Whether it is a symbol of a line from which this one is said to follow."""
        lines = tuple(each for each in self.scope.hypotheses if not each.is_standing) + (
            self.scope.earlier if self.scope.follows or self.scope.is_implied else ()
        )
        return (
            made.is_lone(side)
            and not self._is_range_only
            and any(side in made.parts_of(line.claim) for line in lines)
        )

    def _rearranges(self, left: Basic, right: Basic) -> bool:
        """Whether it is in just the symbols of the equation before it, whatever the words between them."""
        lines = [each.claim for each in self.scope.earlier[-1:] if each.claim.is_Equality]
        return not self._is_named and any(
            set(_outermost(line)) == {*_outermost(left), *_outermost(right)} for line in lines
        )

    @property
    def _is_range_only(self) -> bool:
        is_index = self.knowledge.reader.names.is_index
        hypotheses = [each for each in self.scope.hypotheses if not each.is_standing]
        return bool(hypotheses) and all(
            any(is_index(str(side)) for side in each.claim.args) for each in hypotheses
        )

    def _renamed_solution(self, left: Basic, right: Basic, written: Written) -> Link | None:
        """After "solving gives", p_t = C/(B + C) names the one symbol of the line before that it lacks."""
        scope, knowledge = self.scope, self.knowledge
        lines, is_solved = (*scope.earlier, *scope.hypotheses), words.SOLVING.search(scope.words)
        is_announced = is_solved or scope.follows or scope.is_implied
        if (
            not lines
            or not is_announced
            or not made.is_lone(left)
            or not knowledge.is_fresh(left, scope.pinned)
        ):
            return None
        line = lines[-1]
        try:
            trees = [knowledge.expansion(scope.pinned).of(tree) for tree in (line.claim, right)]
        except (Unsupported, InputError):
            return None
        before, after = ({part for part in made.parts_of(tree) if made.is_lone(part)} for tree in trees)
        if len(before - after) != 1 or not after <= before or not line.claim.is_Relational:
            return None
        (unknown,) = before - after
        is_marked = name_of(left) in (f"{name_of(unknown)}__star", f"{name_of(unknown)}_hat")
        if not is_marked and not (is_solved and name_of(left)[0] == name_of(unknown)[0]):
            return None
        edge = replace(line, claim=made.equation(*line.claim.args))  # a threshold is where a rule's sides tie
        earlier, hypotheses = (
            tuple(edge if each is line else each for each in listed)
            for listed in (scope.earlier, scope.hypotheses)
        )
        solved = replace(scope, earlier=earlier, hypotheses=hypotheses)
        link = Claim(made.equation(unknown, right), solved, knowledge, written).link()
        knowledge.define(left, right, scope)
        return link

    def _is_circular(self, subject: Basic, value: Basic) -> bool:
        try:
            expanded = self.knowledge.expansion(self.scope.pinned, {subject: subject}).of(value)
        except (Unsupported, InputError):
            expanded = value
        if not isinstance(subject, Indexed) or all(index.is_Integer for index in subject.indices):
            return subject in made.parts_of(expanded)
        return any(
            isinstance(part, Indexed) and part.base == subject.base for part in made.parts_of(expanded)
        )

    def _learnt(self, subject: Basic, value: Basic | None, reason: str = "", *, is_firm: bool = True) -> Link:
        scope = self.scope
        if made.AND_SO_ON in subject.args:
            value, reason = None, "Its arguments are not all listed, so it stays unknown."
        conditions = [each.claim for each in scope.hypotheses if not each.is_standing]
        if value is not None and conditions and scope.is_limited and not self._is_range_only:
            symbols = {part for each in conditions for part in made.parts_of(each) if made.is_lone(part)}
            if symbols & {*made.parts_of(value), *made.parts_of(subject)} or any(
                each in self.knowledge.vocabulary for each in symbols
            ):
                value, reason = None, "It holds only under a condition, so it is not used."
            is_firm = False
        self.knowledge.define(subject, value, scope, is_firm=is_firm and not scope.caveats)
        read_as = "" if value is None else f"{to_text(subject)} := {to_text(value, as_typed=True)}"
        return Link("definition", read_as, reason)

    def fresh(self, subject: Basic, value: Basic, *, is_firm: bool = True) -> Link | None:
        if not self.knowledge.is_fresh(subject, self.scope.pinned) or self._is_circular(subject, value):
            return None
        if subject.is_Pow and subject.base in made.parts_of(value):
            return None
        is_composite = isinstance(subject, AppliedUndef) and any(
            each.is_Add or each.is_Mul for each in subject.args
        )
        if is_composite and any(part.func == subject.func for part in made.parts_of(value)):
            return None  # f(-x) = 1 - f(x) is a fact about f
        return self._learnt(subject, value, is_firm=is_firm)

    def _new_in(self, side: Basic, other: Basic) -> list[Basic]:
        """The symbols of a side, if none has a meaning or stands on the other side."""
        found = _outermost(side)
        is_new = all(
            self.knowledge.is_fresh(part, self.scope.pinned) and part not in made.parts_of(other)
            for part in found
        )
        return found if is_new and not made.holds(side, made.Construct, Sum) else []

    def _is_title(self, left: Basic, right: Basic) -> bool:
        """As in "weighted kappa", in italics, or a name with a label above it that reads as a power."""
        found = (
            self._new_in(left, right) if (left.is_Mul or left.is_Pow) and not made.holds(left, Add) else []
        )
        is_worded = any(
            len(name_of(part)) > 5 and name_of(part).partition("_")[0] not in GREEK_NAMES for part in found
        )
        return is_worded and not any(part.is_Number or (left.is_Mul and part.is_Pow) for part in left.args)

    def _part_by_part(self, left: Basic, right: Basic) -> Link | None:
        """C/B = (a - b)/(c - d), later in a chain, says what C and B are."""
        found = self._new_in(left, right)
        pairs = _aligned(left, right) if len(found) > 1 and len(set(found)) == len(found) else None
        if pairs is None or self.scope.follows:
            return None
        for subject, value in pairs:
            self._learnt(subject, value, is_firm=False)
        return Link(
            "definition", reason=f"It defines {', '.join(map(self.knowledge.spelt, found))}, part by part."
        )

    def in_words(self, left: Basic, right: Basic, head: Basic | None) -> Link | None:
        """A later link of a chain that puts one side into words, as in "cases over population"."""
        phrases = self.knowledge.reader.names.phrases
        leaves = [[part for part in made.parts_of(side) if made.is_lone(part)] for side in (left, right)]
        worded = [
            any(
                name_of(part) in phrases and self.knowledge.is_fresh(part, self.scope.pinned) for part in each
            )
            for each in leaves
        ]
        if self.opens or worded[0] == worded[1]:
            return None
        side = left if worded[0] else right
        if made.is_lone(side) or made.holds(side, Add) or set(leaves[worded[1]]) & set(PROPORTIONS):
            return None
        old = self.knowledge.definitions.of(head, self.scope.pinned) if head is not None else None
        if worded[0] and old is not None and old.value == left:
            self.knowledge.define(old.subject, right, self.scope)
        return Link("definition", reason="One side is the other in words.")

    def opaque(self, subject: Basic, *, is_declared: bool = False) -> Link | None:
        """A symbol set equal to what cannot be read."""
        knowledge = self.knowledge
        if self._is_solved_for(subject) and not is_declared:
            return None
        may_change = is_declared or knowledge.vocabulary.may_be_redefined(subject) or self._is_marked_new
        if knowledge.is_fresh(subject, self.scope.pinned) or (may_change and made.is_lone(subject)):
            return self._learnt(subject, None, "Its right side is not read, so the symbol stays unknown.")
        if isinstance(subject, made.Probability) and self._is_marked_new:
            return Link("definition", reason="Its right side is not read, so it is not used.")
        if (
            made.is_lone(subject)
            and subject not in knowledge.vocabulary
            and (old := knowledge.definitions.of(subject, self.scope.pinned))
        ):
            knowledge.definitions.learn(replace(old, is_firm=False))
        return None

    def declared(self, subject: Basic, value: Basic) -> Link:
        """With :=, which alone can replace one of the vocabulary's quantities."""
        knowledge, vocabulary = self.knowledge, self.knowledge.vocabulary
        claim = made.equation(subject, value)
        if vocabulary.is_parameter(subject) and not vocabulary.may_be_redefined(subject):
            knowledge.standing.append(
                Premise(claim, self.scope.origin._replace(kind="definition"), is_standing=True)
            )
            return Link("definition", to_text(claim, as_typed=True))
        if not made.is_lone(subject) and not knowledge.is_fresh(subject, self.scope.pinned):
            if not isinstance(subject, made.Construct):
                raise InputError("Only a lone symbol, with or without indices or arguments, can be defined.")
            knowledge.tie(Premise(claim, self.scope.origin._replace(kind="definition")))
            return Link("definition", to_text(claim, as_typed=True))
        if subject in vocabulary:
            return self._redefined(subject, value, is_quiet=False)
        if self._is_circular(subject, value):
            return self._learnt(subject, None, "It depends on itself, so the symbol stays unknown.")
        return self._learnt(subject, value)

    def _redefined(self, subject: Basic, value: Basic, *, is_quiet: bool) -> Link:
        claim = made.equation(subject, value)
        if Claim(claim, replace(self.scope, earlier=()), self.knowledge).plain.is_proved:
            return Link("definition", to_text(claim, as_typed=True).replace("==", ":=", 1))
        if is_quiet and not self._is_named:
            return Link("undecided")
        if self._is_circular(subject, value):
            return Claim(claim, self.scope, self.knowledge).link()
        return self._learnt(subject, value, "From here on it replaces the vocabulary's meaning.")

    def _restated(self, subject: Basic, value: Basic, written: Written, *, is_quiet: bool) -> Link:
        knowledge, scope = self.knowledge, self.scope
        claim = Claim(made.equation(subject, value), scope, knowledge, written, restates=True)
        old = knowledge.definitions.of(subject, scope.pinned)
        assert old is not None
        if is_quiet and (old.value == value or not self._is_named or claim.plain.is_proved):
            return Link("undecided")
        if is_quiet or (self._is_marked_new and not claim.plain.is_proved):
            return self._learnt(subject, value, f"It replaces the definition of line {old.origin.line}.")
        link = claim.link()
        if link.status == "undecided":
            self._learnt(subject, value, is_firm=False)
        return link

    def _tie(self, quantity: Basic, value: Basic, written: Written) -> Link | None:
        """A known quantity in symbols that are not known."""
        knowledge, scope = self.knowledge, self.scope
        is_mean = isinstance(quantity, made.Expectation) and made.holds(value, Sum)
        if not (quantity in knowledge.vocabulary or isinstance(quantity, made.Probability) or is_mean):
            return None
        claim = Claim(made.equation(quantity, value), scope, knowledge, written)
        attempt = Attempt(value, knowledge, scope.pinned)
        if not attempt.can_be_written or not (own := attempt.own_symbols(attempt.lowering.lowered[0])):
            return None
        if attempt.has_known(attempt.lowering.lowered[0]) and not is_mean:
            return self._guessed(claim, own)
        before = [*knowledge.ties.values(), *(scope.earlier if scope.follows or scope.is_implied else ())]
        if any(own & set(made.parts_of(line.claim)) for line in before):
            link = claim.link()
            table = knowledge.ties.get(total)
            is_settled = table is not None and own <= set(made.parts_of(table.claim))
            if (
                link.status != "undecided"
                or is_settled
                or (scope.earlier and (scope.follows or scope.is_implied))
            ):
                return link
        if (
            len(own) == 1
            and isinstance(symbol := own.pop(), Symbol)
            and value == made.difference(nodes.number("1"), symbol)
        ):
            return self._learnt(symbol, made.difference(nodes.number("1"), quantity))
        knowledge.tie(Premise(claim.tree, scope.origin._replace(kind="definition")))
        return Link("definition", reason="It ties a known quantity to the author's own symbols.")

    def _guessed(self, claim: Claim, own: set[object]) -> Link | None:
        """Among the standard quantities, one unexplained letter may be the prevalence, the total or the like."""
        if (
            len(own) != 1
            or not isinstance(symbol := next(iter(own)), Symbol)
            or self.knowledge.vocabulary.notation != "standard"
        ):
            return None
        for meaning in LIKELY_MEANINGS:
            supposed = {symbol: Premise(made.equation(symbol, meaning), self.scope.origin)}
            if replace(claim.plain, supposed=supposed).is_proved:
                self.knowledge.define(symbol, meaning, self.scope, is_firm=False)
                return Link(
                    "definition",
                    reason=f"It holds if {self.knowledge.spelt(symbol)} is {to_text(meaning)}, and is taken to say so.",
                )
        return None


def _outermost(tree: Basic) -> list[Basic]:
    return [tree] if made.is_lone(tree) else [found for part in tree.args for found in _outermost(part)]


def _aligned(pattern: Basic, tree: Basic) -> list[tuple[Basic, Basic]] | None:
    """What stands in `tree` in the place of each symbol of `pattern`."""
    if made.is_lone(pattern):
        return [(pattern, tree)]
    if pattern.is_Mul and tree.is_Mul and pattern.args[0] == tree.args[0] == -1:
        return _aligned(nodes.multiply(pattern.args[1:]), nodes.multiply(tree.args[1:]))
    if not pattern.args or pattern.func != tree.func or len(pattern.args) != len(tree.args):
        return [] if pattern == tree else None
    parts = [_aligned(*pair) for pair in zip(pattern.args, tree.args, strict=True)]
    return None if None in parts else [pair for each in parts for pair in each or ()]
