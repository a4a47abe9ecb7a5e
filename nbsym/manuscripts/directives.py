"""Comments addressed to nbsym, and the options that say the same."""

import re

from sympy import Basic

from nbsym.algebra.symbols import checked_size
from nbsym.errors import InputError
from nbsym.manuscripts.declarations import declare_range, declare_shares
from nbsym.manuscripts.displays.conditions import premises_in
from nbsym.manuscripts.displays.defining import DefinitionJudge
from nbsym.manuscripts.documents.stream import Directive
from nbsym.manuscripts.knowledge import Knowledge
from nbsym.manuscripts.scope import LinkScope, Premise
from nbsym.manuscripts.verdicts import Used
from nbsym.notation import nodes
from nbsym.notation.reading import read
from nbsym.notation.tex.tokens import Tokens, split, stripped, without

_SIZE = re.compile(r"k\s*=\s*(\S*)")
_PLAIN = re.compile(r"\w\[|\*\*|==|\b(Sum|MaxOver|Max|Min|Abs|Implies|And|Or|sqrt)\(|[a-z]{2}_[a-z]{2}")
_ADVICE = "Write k=3, k=any, a definition with :=, assume and a claim, or skip."


class Directives:
    """Obeys them in order, and keeps what they have set."""

    def __init__(self, knowledge: Knowledge, pinned: int | None) -> None:
        self.knowledge, self.pinned = knowledge, pinned
        self.skips_next = False

    def obey(self, directive: Directive) -> None:
        try:
            self._obey(directive, directive.text.strip())
        except InputError as error:
            place = f"{directive.file}, line {directive.line}" if directive.line else directive.file
            raise InputError(f"{place}: cannot follow '{directive.text.strip()}'. {error}") from None

    def _obey(self, directive: Directive, text: str) -> None:
        scope = LinkScope(Used("definition", text, directive.file, directive.line), self.pinned)
        tokens = without(directive.tokens, "$")
        if size := _SIZE.fullmatch(text):
            self.pinned = (
                None if size[1] == "any" else checked_size(int(size[1]) if size[1].isdecimal() else size[1])
            )
        elif text == "skip":
            self.skips_next = True
        elif text.startswith("assume "):
            self._assume(text.removeprefix("assume "), stripped(tokens, " ")[len("assume") :], scope)
        elif ":=" in text and len(sides := split(tokens, [":="])[0]) > 1:
            pairs = zip(text.split(":=", 1), sides, strict=False)
            subject, value = (self._read(*pair, is_plain=_is_plain(text)) for pair in pairs)
            DefinitionJudge(self.knowledge, scope).declared(subject, value)
        else:
            raise InputError(_ADVICE)

    def _assume(self, text: str, tokens: Tokens, scope: LinkScope) -> None:
        knowledge, origin = self.knowledge, scope.origin._replace(kind="hypothesis", text=text)
        if declare_range(knowledge, tokens):
            return
        claims = (
            [self._read(text, tokens, is_plain=True)]
            if _is_plain(text)
            else [each.claim for each in premises_in(tokens, knowledge, scope)]
        )
        for claim in claims:
            if not nodes.is_claim(claim):
                raise InputError("An assumption needs a relation.")
            if not (claim.is_Equality and declare_shares(knowledge, claim.lhs, claim.rhs, self.pinned)):
                knowledge.standing.append(Premise(claim, origin, is_standing=True))

    def _read(self, text: str, tokens: Tokens, *, is_plain: bool) -> Basic:
        reader = self.knowledge.reader
        reader.within(tokens)
        return (
            reader.names.adopted(read(text.strip(), self.knowledge.vocabulary.model))
            if is_plain
            else reader.value(tokens)
        )


def _is_plain(text: str) -> bool:
    return not re.search(r"[\\{$]", text) and bool(_PLAIN.search(text))
