"""The search for a small edit that turns a false link into one that is proved."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice

from sympy import Basic

from nbsym.errors import InputError
from nbsym.manuscripts.deciding import edits
from nbsym.manuscripts.deciding.attempts import SIDE_WORK, ProofAttempt
from nbsym.manuscripts.reading.constructs import Probability
from nbsym.manuscripts.reading.trees import found_in, is_lone, size_of, subtrees
from nbsym.notation import nodes
from nbsym.notation.tex.marks import without_alignment
from nbsym.notation.tex.tokens import Tokens

_MOST_EDITS = 40  # of each kind
_MOST_TRIED = 40  # of those, by the prover
_PARTS_A_TRY = 100  # a large link counts as several
_MANY_EVENTS = 5
_SHORT = 4  # symbols
_LONGEST_EDITED = 600  # tokens
_SIGN_OR_INDEX = (edits.indices_swapped, edits.signs_flipped)
# One symbol for another turns many a short formula into an identity, so it is the weakest sign of a slip.
_ALL_KINDS = (
    *_SIGN_OR_INDEX,
    edits.condition_turned,
    edits.events_negated,
    edits.symbols_exchanged,
    edits.symbols_transposed,
)


@dataclass(frozen=True)
class TypedLink:
    """A link as its author typed it."""

    left: Tokens
    relation: str
    right: Tokens

    def __str__(self) -> str:
        return f"{without_alignment(self.left)} {self.relation} {without_alignment(self.right)}"


class Slip:
    """What kind of slip, if any, would explain why an attempt fails. Each kind of edit is searched once."""

    def __init__(self, link: TypedLink | None, attempt: ProofAttempt, *, restates: bool = False) -> None:
        self._link, self._attempt, self._restates = link, attempt, restates
        self._false = {attempt.claim}  # different edits often give the same tree
        self._repairs: dict[edits.Edits, str] = {}

    @property
    def of_sign(self) -> bool:
        # Too long for a special case.
        is_long = len(found_in(self._attempt.claim, Probability)) >= _MANY_EVENTS
        return bool(self.repair(edits.signs_flipped) or (is_long and self.repair(edits.events_negated)))

    @property
    def of_sign_or_index(self) -> bool:
        return bool(self.repair(*_SIGN_OR_INDEX))

    @property
    def of_any_kind(self) -> bool:
        claim = self._attempt.claim
        is_short = sum(map(is_lone, subtrees(claim))) <= _SHORT and len(found_in(claim, Probability)) < _SHORT
        return self.of_sign_or_index if is_short and not self._restates else bool(self.repair())

    def repair(self, *kinds: edits.Edits) -> str:
        """As LaTeX, the first edit that is proved: of these kinds, or of any if none is named."""
        for kind in kinds or _ALL_KINDS:
            if kind not in self._repairs:
                self._repairs[kind] = self._first_proved(kind)
            if self._repairs[kind]:
                return self._repairs[kind]
        return ""

    def _first_proved(self, kind: edits.Edits) -> str:
        failed, tried = self._attempt, 0
        for edited, claim in self._edited(kind):
            if claim in self._false:
                continue
            attempt = replace(failed, claim=claim, work_limit=SIDE_WORK)
            # Most edits fail at the counterexample's size, which is quicker to see than a proof for every size.
            size = None if attempt.pinned else failed.failing_size
            at_size = replace(attempt, pinned=size) if size else attempt
            if not at_size.can_be_lowered or at_size.fails_at_once:
                self._false.add(claim)
                continue
            if at_size.is_proved and attempt.is_proved:
                return str(edited)
            weight = 1 + size_of(failed.lowering.claim) // _PARTS_A_TRY
            tried += _MOST_TRIED // 2 if at_size.status == "undecided" else weight
            if tried >= _MOST_TRIED:
                break
        return ""

    def _edited(self, kind: edits.Edits) -> Iterator[tuple[TypedLink, Basic]]:
        """Each edit that can be read and still says something, with its tree."""
        link, claim, read = self._link, self._attempt.claim, self._attempt.knowledge.reader.value
        if link is None or len(link.left) + len(link.right) > _LONGEST_EDITED:
            return
        nearby = [*link.right, link.right[0]._replace(text=" "), *link.left]
        is_subject = is_lone(claim.lhs) or isinstance(claim.lhs, Probability)
        rights = (replace(link, right=side) for side in kind(link.right, nearby))
        lefts = (replace(link, left=side) for side in kind(() if is_subject else link.left, nearby))
        for edited in chain(islice(rights, _MOST_EDITS), islice(lefts, _MOST_EDITS)):
            with suppress(InputError):
                left = claim.lhs if edited.left is link.left else read(edited.left)
                right = claim.rhs if edited.right is link.right else read(edited.right)
                if left != right:
                    yield edited, nodes.compare([left, right], [claim.rel_op])
