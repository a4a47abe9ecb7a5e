"""What a sentence says in so many words: that a letter is a quantity, a matrix or a count, and a quantity's value."""

import re
from dataclasses import replace

from sympy import Symbol

from nbsym.errors import InputError
from nbsym.manuscripts.declarations import declare_partition
from nbsym.manuscripts.knowledge import GivenValue, Knowledge
from nbsym.manuscripts.prose.sentences import Sentence
from nbsym.manuscripts.scope import LinkScope
from nbsym.manuscripts.verdicts import Used
from nbsym.manuscripts.vocabulary import quantity_spelt
from nbsym.notation import nodes
from nbsym.notation.tex import words
from nbsym.notation.tex.marks import has_any
from nbsym.notation.tex.tokens import Tokens, spelt
from nbsym.notation.tex.words import FORMULA

_LETTERS = re.compile(r"\\?[A-Za-z]+(, ?\\?[A-Za-z]+)*")


def learn_apposition(knowledge: Knowledge, tokens: Tokens, before: str, after: str, scope: LinkScope) -> None:
    """As in "the prevalence $p$" and "let $p$ be the prevalence"."""
    introduced, apposed = words.INTRODUCING.match(after), words.APPOSITION.search(before)
    named = [introduced[1]] if introduced and not words.OF_SOMETHING.match(after[introduced.end() :]) else []
    named += [apposed[1]] if apposed and not introduced else []
    quantity = next((name for word in named if len(word) > 9 and (name := quantity_spelt(word))), None)
    if quantity is None or knowledge.vocabulary.notation == "none" or has_any(tokens, (",", "(")):
        return
    try:
        symbol = knowledge.reader.value(tokens)
    except InputError:
        return
    if isinstance(symbol, Symbol) and knowledge.is_fresh(symbol, scope.pinned):
        origin = scope.origin._replace(text=f"{spelt(tokens)} is the {quantity}")
        knowledge.define(symbol, Symbol(quantity), replace(scope, origin=origin))


def learn_kinds(knowledge: Knowledge, sentence: Sentence) -> None:
    for formula in sentence.formulas if words.PARTITION.search(sentence.words) else ():
        declare_partition(knowledge, formula.tokens)
    is_coded = len(sentence.formulas) == 1 and words.CODING_SEVERAL.search(sentence.words)
    for formula, after in zip(sentence.formulas, sentence.words.split(FORMULA)[1:], strict=True):
        listed = spelt(formula.tokens)
        letters = set(re.findall(r"\w+", listed)) if _LETTERS.fullmatch(listed) else set()
        if words.MATRIX.search(sentence.words):
            knowledge.matrices |= {letter for letter in letters if letter[0].isupper()}
        if is_coded or words.COUNTING.match(after):
            knowledge.variables.many_valued |= set(map(Symbol, letters))
        if words.RANDOM.search(sentence.words):
            knowledge.variables.random |= letters


def _as_figure(latex: str) -> str:
    return latex.replace(r"\%", "%") if re.fullmatch(r"[\d.]+ ?(\\%)?", latex) else "x"


def learn_figures(knowledge: Knowledge, sentence: Sentence) -> None:
    """Read "a sensitivity of 90%". Any other number in words may have changed the example."""
    text = sentence.with_formulas(sentence.words, _as_figure)
    for found in list(words.FIGURE.finditer(text)) if knowledge.vocabulary.notation != "none" else ():
        number = nodes.number(found[2]) / (100 if found[3] else 1)
        if (name := quantity_spelt(found[1])) and len(found[1]) > 2 and number <= 1:
            origin = Used("value", found[0], sentence.file, sentence.line)
            knowledge.give(Symbol(name), GivenValue(number, origin, knowledge.sentence))
            text = text.replace(found[0], "")
    if re.search(r"(?<![\w(.])\d", text):
        knowledge.last_figure = knowledge.sentence
