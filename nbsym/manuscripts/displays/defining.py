"""Whether an equals sign gives a symbol a meaning, ties a known quantity to the author's, or restates."""

from dataclasses import dataclass, replace

from sympy import Add, Basic, Indexed, S, Sum, Symbol
from sympy.core.function import AppliedUndef

from nbsym.algebra.model import name_of
from nbsym.errors import InputError
from nbsym.manuscripts.deciding.arithmetic import APPROXIMATE
from nbsym.manuscripts.deciding.attempts import ProofAttempt
from nbsym.manuscripts.deciding.claims import ClaimJudge
from nbsym.manuscripts.deciding.slips import TypedLink
from nbsym.manuscripts.knowledge import Knowledge
from nbsym.manuscripts.meaning.definitions import DocumentDefinition
from nbsym.manuscripts.meaning.lowering import Unknown
from nbsym.manuscripts.reading.constructs import AND_SO_ON, Construct, Expectation, Probability
from nbsym.manuscripts.reading.trees import contains, found_in, is_lone, subtrees, symbols_in
from nbsym.manuscripts.scope import LinkScope, Premise
from nbsym.manuscripts.verdicts import Link
from nbsym.manuscripts.vocabulary import LIKELY_MEANINGS, PROPORTIONS, total
from nbsym.notation import nodes
from nbsym.notation.spelling import GREEK_NAMES
from nbsym.notation.tex import words
from nbsym.notation.text import to_text
from nbsym.proof.limits import Unsupported


@dataclass(frozen=True)
class DefinitionJudge:
    knowledge: Knowledge
    scope: LinkScope
    typed: TypedLink | None = None
    opens: bool = True  # whether the link is the first of its chain
    learns_only: bool = False

    def link(self, left: Basic, right: Basic) -> Link | None:
        """None if the link is a plain claim."""
        knowledge = self.knowledge
        if self._is_solved_for(left) or self._is_solved_for(right) or self._rearranges(left, right):
            return None
        if self.typed and self.typed.relation in APPROXIMATE:
            return self.opaque(left) if self.opens else None
        if solved := self._renamed_solution(left, right):
            return solved
        if link := self.fresh(left, right, is_firm=not self.learns_only or self._is_named):
            return link
        may_name_left = right not in knowledge.seen or is_lone(left) or isinstance(left, Construct)
        if may_name_left and (link := self.fresh(right, left)):
            return link
        if not self.opens:
            return self._part_by_part(left, right)
        if self._is_title(left, right):
            return Link("definition", reason="Its left side is taken as one new name, which is not used.")
        if knowledge.vocabulary.may_be_redefined(left) and not (self.scope.hypotheses or self.scope.earlier):
            return self._redefined(left, right)
        if self._own_definition(left) and not self._is_circular(left, right):
            return self._restated(left, right)
        return self._tie(left, right)

    def _own_definition(self, subject: Basic) -> DocumentDefinition | None:
        knowledge = self.knowledge
        return (
            None if subject in knowledge.vocabulary else knowledge.definitions.of(subject, self.scope.pinned)
        )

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
        lines = (*self.scope.own_hypotheses, *(self.scope.earlier if self.scope.is_consequence else ()))
        return not self._is_range_only and side in symbols_in(*(line.claim for line in lines))

    def _rearranges(self, left: Basic, right: Basic) -> bool:
        """Whether it is in just the symbols of the equation before it, whatever the words between them."""
        lines = [each.claim for each in self.scope.earlier[-1:] if each.claim.is_Equality]
        return not self._is_named and any(
            set(_outermost(line)) == {*_outermost(left), *_outermost(right)} for line in lines
        )

    @property
    def _is_range_only(self) -> bool:
        hypotheses = self.scope.own_hypotheses
        return bool(hypotheses) and all(map(self.knowledge.bounds_an_index, hypotheses))

    def _renamed_solution(self, left: Basic, right: Basic) -> Link | None:
        """After "solving gives", p_t = C/(B + C) names the one symbol of the line before that it lacks."""
        scope, knowledge = self.scope, self.knowledge
        lines, is_solved = (*scope.earlier, *scope.hypotheses), words.SOLVING.search(scope.words)
        is_new = is_lone(left) and knowledge.is_fresh(left, scope.pinned)
        if not (lines and (is_solved or scope.is_consequence) and is_new):
            return None
        line = lines[-1]
        try:
            trees = [knowledge.expansion(scope.pinned).of(tree) for tree in (line.claim, right)]
        except (Unsupported, InputError):
            return None
        before, after = map(symbols_in, trees)
        if len(before - after) != 1 or not after <= before or not line.claim.is_Relational:
            return None
        (unknown,) = before - after
        is_marked = name_of(left) in (f"{name_of(unknown)}__star", f"{name_of(unknown)}_hat")
        if not is_marked and not (is_solved and name_of(left)[0] == name_of(unknown)[0]):
            return None
        edge = line.as_equation()  # a threshold is where a rule's sides tie
        earlier, hypotheses = (
            tuple(edge if each is line else each for each in listed)
            for listed in (scope.earlier, scope.hypotheses)
        )
        solved = replace(scope, earlier=earlier, hypotheses=hypotheses)
        link = ClaimJudge(nodes.equation(unknown, right), solved, knowledge, self.typed).link()
        knowledge.define(left, right, scope)
        return link

    def _is_circular(self, subject: Basic, value: Basic) -> bool:
        try:
            expanded = self.knowledge.expansion(self.scope.pinned, {subject: subject}).of(value)
        except (Unsupported, InputError):
            expanded = value
        if not isinstance(subject, Indexed) or all(index.is_Integer for index in subject.indices):
            return subject in subtrees(expanded)
        return any(entry.base == subject.base for entry in found_in(expanded, Indexed))

    def _learnt(self, subject: Basic, value: Basic | None, reason: str = "", *, is_firm: bool = True) -> Link:
        scope = self.scope
        if AND_SO_ON in subject.args:
            value, reason = None, "Its arguments are not all listed, so it stays unknown."
        if value is not None and scope.own_hypotheses and scope.is_limited and not self._is_range_only:
            symbols = symbols_in(*(each.claim for each in scope.own_hypotheses))
            if symbols & symbols_in(value, subject) or any(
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
        if subject.is_Pow and subject.base in subtrees(value):
            return None
        is_composite = isinstance(subject, AppliedUndef) and any(
            each.is_Add or each.is_Mul for each in subject.args
        )
        if is_composite and any(part.func == subject.func for part in subtrees(value)):
            return None  # f(-x) = 1 - f(x) is a fact about f
        return self._learnt(subject, value, is_firm=is_firm)

    def _new_in(self, side: Basic, other: Basic) -> list[Basic]:
        """The symbols of a side, if none has a meaning or stands on the other side."""
        found = _outermost(side)
        is_new = all(
            self.knowledge.is_fresh(part, self.scope.pinned) and part not in subtrees(other) for part in found
        )
        return found if is_new and not contains(side, Construct, Sum) else []

    def _is_title(self, left: Basic, right: Basic) -> bool:
        """As in "weighted kappa", in italics, or a name with a label above it that reads as a power."""
        found = self._new_in(left, right) if (left.is_Mul or left.is_Pow) and not contains(left, Add) else []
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
        phrases = self.knowledge.names.phrases
        leaves = [symbols_in(left), symbols_in(right)]
        worded = [
            any(
                name_of(part) in phrases and self.knowledge.is_fresh(part, self.scope.pinned) for part in each
            )
            for each in leaves
        ]
        if self.opens or worded[0] == worded[1]:
            return None
        side = left if worded[0] else right
        if is_lone(side) or contains(side, Add) or leaves[worded[1]] & set(PROPORTIONS):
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
        if knowledge.is_fresh(subject, self.scope.pinned) or (may_change and is_lone(subject)):
            return self._learnt(subject, None, "Its right side is not read, so the symbol stays unknown.")
        if isinstance(subject, Probability) and self._is_marked_new:
            return Link("definition", reason="Its right side is not read, so it is not used.")
        if is_lone(subject) and (old := self._own_definition(subject)):
            knowledge.definitions.learn(replace(old, is_firm=False))
        return None

    def declared(self, subject: Basic, value: Basic) -> Link:
        """With :=, which alone can replace one of the vocabulary's quantities."""
        knowledge, vocabulary = self.knowledge, self.knowledge.vocabulary
        claim = nodes.equation(subject, value)
        premise = Premise(claim, self.scope.origin._replace(kind="definition"))
        if vocabulary.is_fixed_parameter(subject):
            knowledge.standing.append(replace(premise, is_standing=True))
            return Link("definition", to_text(claim, as_typed=True))
        if not is_lone(subject) and not knowledge.is_fresh(subject, self.scope.pinned):
            if not isinstance(subject, Construct):
                raise InputError("Only a lone symbol, with or without indices or arguments, can be defined.")
            knowledge.tie(premise)
            return Link("definition", to_text(claim, as_typed=True))
        if subject in vocabulary:
            return replace(self, learns_only=False)._redefined(subject, value)
        if self._is_circular(subject, value):
            return self._learnt(subject, None, "It depends on itself, so the symbol stays unknown.")
        return self._learnt(subject, value)

    def _redefined(self, subject: Basic, value: Basic) -> Link:
        claim = nodes.equation(subject, value)
        if ClaimJudge(claim, replace(self.scope, earlier=()), self.knowledge).plain.is_proved:
            return Link("definition", to_text(claim, as_typed=True).replace("==", ":=", 1))
        if self.learns_only and not self._is_named:
            return Link("undecided")
        if self._is_circular(subject, value):
            return ClaimJudge(claim, self.scope, self.knowledge).link()
        return self._learnt(subject, value, "From here on it replaces the vocabulary's meaning.")

    def _restated(self, subject: Basic, value: Basic) -> Link:
        knowledge, scope = self.knowledge, self.scope
        claim = ClaimJudge(nodes.equation(subject, value), scope, knowledge, self.typed, restates=True)
        old = knowledge.definitions.of(subject, scope.pinned)
        assert old is not None
        if self.learns_only and (old.value == value or not self._is_named or claim.plain.is_proved):
            return Link("undecided")
        if self.learns_only or (self._is_marked_new and not claim.plain.is_proved):
            return self._learnt(subject, value, f"It replaces the definition of line {old.origin.line}.")
        link = claim.link()
        if link.status == "undecided":
            self._learnt(subject, value, is_firm=False)
        return link

    def _tie(self, quantity: Basic, value: Basic) -> Link | None:
        """A known quantity in symbols that are not known."""
        knowledge, scope = self.knowledge, self.scope
        is_mean = (
            isinstance(quantity, Expectation) and contains(value, Sum) and not contains(value, Expectation)
        )
        if not (quantity in knowledge.vocabulary or isinstance(quantity, Probability) or is_mean):
            return None
        claim = ClaimJudge(nodes.equation(quantity, value), scope, knowledge, self.typed)
        attempt = ProofAttempt(value, knowledge, scope.pinned)
        lowering = attempt.lowering if attempt.can_be_lowered else None
        if lowering is None or not (own := lowering.own_symbols(lowering.claim)):
            return None
        if lowering.has_known(lowering.claim) and not is_mean:
            return self._guessed(claim, own)
        before = [*knowledge.ties.values(), *(scope.earlier if scope.is_consequence else ())]
        if any(own & set(subtrees(line.claim)) for line in before):
            link = claim.link()
            table = knowledge.ties.get(total)
            is_settled = table is not None and own <= set(subtrees(table.claim))
            if link.status != "undecided" or is_settled or (scope.earlier and scope.is_consequence):
                return link
        symbol = _only_symbol(own)
        if symbol is not None and value == nodes.subtract(S.One, symbol):
            return self._learnt(symbol, nodes.subtract(S.One, quantity))
        knowledge.tie(Premise(claim.tree, scope.origin._replace(kind="definition")))
        return Link("definition", reason="It ties a known quantity to the author's own symbols.")

    def _guessed(self, claim: ClaimJudge, own: set[Unknown]) -> Link | None:
        """Among the standard quantities, one unexplained letter may be the prevalence, the total or the like."""
        knowledge, symbol = self.knowledge, _only_symbol(own)
        if symbol is None or knowledge.vocabulary.notation != "standard":
            return None
        for meaning in LIKELY_MEANINGS:
            if claim.plain.holds_with({symbol: meaning}):
                knowledge.define(symbol, meaning, self.scope, is_firm=False)
                reason = (
                    f"It holds if {knowledge.spelt(symbol)} is {to_text(meaning)}, and is taken to say so."
                )
                return Link("definition", reason=reason)
        return None


def _only_symbol(own: set[Unknown]) -> Symbol | None:
    return next((each for each in own if isinstance(each, Symbol)), None) if len(own) == 1 else None


def _outermost(tree: Basic) -> list[Basic]:
    return [tree] if is_lone(tree) else [found for part in tree.args for found in _outermost(part)]


def _aligned(pattern: Basic, tree: Basic) -> list[tuple[Basic, Basic]] | None:
    """What stands in `tree` in the place of each symbol of `pattern`."""
    if is_lone(pattern):
        return [(pattern, tree)]
    if pattern.is_Mul and tree.is_Mul and pattern.args[0] == tree.args[0] == -1:
        return _aligned(nodes.multiply(pattern.args[1:]), nodes.multiply(tree.args[1:]))
    if not pattern.args or pattern.func != tree.func or len(pattern.args) != len(tree.args):
        return [] if pattern == tree else None
    parts = [_aligned(*pair) for pair in zip(pattern.args, tree.args, strict=True)]
    return None if None in parts else [pair for each in parts for pair in each or ()]
