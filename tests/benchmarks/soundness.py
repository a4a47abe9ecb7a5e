"""Compares the prover's verdicts on generated claims with exact brute force.

python -m tests.benchmarks.soundness [--claims 3000] [--first-seed 0]
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from itertools import product
from random import Random

from nbsym.errors import InputError
from nbsym.proof import limits
from nbsym.proof.premises import ImpossiblePremise
from nbsym.proof.prover import decide
from tests.proof.bound_generator import BoundGenerator
from tests.proof.brute_force import Meaningless, random_point, text, value
from tests.proof.claim_generator import EVERY, FREE, mentions
from tests.proof.other_models import MODELS

KINDS = (
    *["identity"] * 4,
    *["inequality"] * 2,
    "logic",
    "assumptions",
    "distances",
    "squares",
    "functions",
    "boundary",
)
OUTCOMES = ("proved", "refuted", "undecided", "meaningless")


def choices(node, names, k):
    used = [name for name in names if mentions(node, name)]
    return [{"k": k, **dict(zip(used, at, strict=True))} for at in product(range(k + 2), repeat=len(used))]


def truth(claim, point, indices):
    """True or False; None where the claim has no meaning or an assumption fails."""
    try:
        holds = value(claim.statement, point, indices)
    except Meaningless:
        return None
    for assumption in claim.assumptions:
        instances = choices(assumption, EVERY, indices["k"])
        for instance in instances:
            try:
                if not value(assumption, point, instance):
                    return None
            except Meaningless:
                if len(instances) == 1:
                    return None
    return holds


def truths(claim, k, random):
    styles = [0] if claim.kind == "identity" else [0, 1, 2] * (6 if k < 5 else 1)
    points = [random_point(random, k, style) for style in styles]
    points = [on_face(point, claim.zeros, k) for point in points]
    return {truth(claim, point, indices) for point in points for indices in choices(claim.statement, FREE, k)}


def on_face(point, zeros, k):
    if zeros is None:
        return point
    kept = [[0 if zeros(b, d, k) else point["tau"][b][d] for d in range(k)] for b in range(k)]
    return point | {"tau": [[row[d] / sum(other[d] for other in kept) for d in range(k)] for row in kept]}


def is_in_model(point, zeros):
    k = len(point["rho"])
    columns = [point["rho"], point["q"], *zip(*point["tau"], strict=True)]
    signs = (
        entry == 0 if zeros and zeros(b, d, k) else entry > 0
        for b, row in enumerate(point["tau"])
        for d, entry in enumerate(row)
    )
    return (
        min(point["r"], *point["rho"], *point["q"]) > 0 and all(signs) and all(sum(c) == 1 for c in columns)
    )


def faults(claim, verdict, seen, model):
    """What is wrong with a verdict; `seen(k)` gives the truth values that brute force found."""
    said_true = set(verdict.holds_for)
    if verdict.holds_from:
        said_true |= {*range(verdict.holds_from, max(verdict.holds_from + 2, 6)), max(verdict.holds_from, 9)}
    if verdict.status == "proved" or verdict.smallest:
        said_true |= {verdict.pinned} if verdict.pinned else set(range(2, verdict.k or 6))
    yield from (f"said to hold at k = {k}" for k in sorted(said_true) if k <= 12 and False in seen(k))
    if verdict.status == "refuted":
        witness = model.witness(verdict.witness)
        point = on_face(random_point(Random(0), verdict.k, 0), claim.zeros, verdict.k) | witness
        indices = {"k": verdict.k} | {name: witness.get(name, 0) for name in FREE}
        zeros = claim.zeros or (verdict.boundary and (lambda b, d, k: not point["tau"][b][d]))
        if not is_in_model(point, zeros) or truth(claim, point, indices) is not False:
            yield "the witness does not refute it"


def denial(claim):
    """A claim that is false wherever this one has a meaning and its premise holds."""
    kind, *parts = claim.statement
    premises = {"Implies": parts[:1], "Equivalent": parts}.get(
        kind, [claim.statement, ("Not", claim.statement)]
    )
    return claim._replace(
        statement=("Or", ("Not", ("Or", *premises)), ("And", claim.statement, ("Not", claim.statement)))
    )


def trial(seed):
    """The kind of one claim, its outcome and its faults, with and without the search and at one given k."""
    random = Random(seed)
    claim = BoundGenerator(random).claim(KINDS[seed % len(KINDS)])
    model = MODELS[seed // len(KINDS) % len(MODELS)]
    statement, assumptions = model.read(claim.statement), [model.read(a) for a in claim.assumptions]
    found = {}

    def seen(k):
        if k not in found:
            found[k] = truths(claim, k, random)
        return found[k]

    outcomes, wrong = [], []
    unaided = {"searching": False, "time_limit": 0.5}
    for options in ({}, unaided, {**unaided, "k": random.choice((3, 7, 8))}):
        try:
            verdict = decide(statement, model.model.extended(assumptions=assumptions), **options)
        except ImpossiblePremise:
            sizes = [options["k"]] if "k" in options else range(2, 6)
            wrong += [
                f"its premise can hold at k = {k}" for k in sizes if False in truths(denial(claim), k, random)
            ]
            outcomes.append("meaningless")
        except InputError as error:
            sizes = [options["k"]] if "k" in options else range(2, 6)
            wrong += [f"refused ({error}), but has a meaning at k = {k}" for k in sizes if seen(k) != {None}]
            outcomes.append("meaningless")
        else:
            wrong += [f"{fault} ({options})" for fault in faults(claim, verdict, seen, model)]
            outcomes.append(verdict.status)
    written = " given ".join(map(text, (claim.statement, *claim.assumptions)))
    return claim.kind, outcomes[0], [f"seed {seed}, {model.name}: {written}: {fault}" for fault in wrong]


def run(seeds):
    counts, wrong = defaultdict(Counter), []
    for kind, outcome, found in map(trial, seeds):
        counts[kind][outcome] += 1
        wrong += found
    return counts, wrong


def share_decided(counts):
    decided = counts["proved"] + counts["refuted"]
    return decided / (decided + counts["undecided"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=int, default=3000)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    limits.monotonic = time.process_time  # so that a busy machine gives the same counts
    counts, wrong = run(range(arguments.first_seed, arguments.first_seed + arguments.claims))
    print(f"{'':12}", *(f"{outcome:>12}" for outcome in (*OUTCOMES, "decided")))
    for kind, own in counts.items():
        print(f"{kind:12}", *(f"{own[outcome]:12}" for outcome in OUTCOMES), f"{share_decided(own):12.1%}")
    print(*wrong, f"Wrong verdicts: {len(wrong)}", sep="\n")
    return int(bool(wrong) or share_decided(counts["identity"]) < 0.99)


if __name__ == "__main__":
    sys.exit(main())
