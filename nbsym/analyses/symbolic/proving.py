"""`nbsym.prove`, and the theorems."""

from nbsym.analyses.inputs.formulas import Formula, read_claim
from nbsym.analyses.inputs.own_model import Assume, Define, Using, own_model
from nbsym.errors import InputError
from nbsym.proof.limits import TIME_LIMIT
from nbsym.proof.prover import decide
from nbsym.proof.theorems import prove_theorems
from nbsym.report.verdicts import PrintableVerdict


def prove(
    claim: Formula,
    k: int | None = None,
    *,
    define: Define = (),
    assume: Assume = (),
    using: Using = None,
    time_limit: float = TIME_LIMIT,
) -> PrintableVerdict:
    """Prove or refute a claim, in plain spelling or LaTeX, for every number of stages k or for the given one.

    `define` names formulas of your own, as `"odds[i] := rho[i]/rho[0]"` or as a mapping. `assume` restricts
    the claim to where other claims hold. `using` names a manuscript, or a text file of definitions, whose
    symbols the claim is in. Any other symbol outside the model stands for any real number.
    After `time_limit` seconds the claim is left undecided.

    The verdict's `status` is "proved", "refuted" or "undecided". A refutation has the smallest failing `k`
    and an exact `witness`, and may have a factored `difference`, a condition `holds_when`
    and a `repair`. A proof has `steps`, and that of an inequality may have plain `reasons`.
    Print it, or use `to_latex()` and `to_dict()`.

    >>> import nbsym
    >>> nbsym.prove("r_upper == prior_odds*gplr").summary
    'proved for every k >= 2'
    >>> nbsym.prove("gnlr == gnlr_stage1").summary
    'refuted at k = 3; true for k = 2'
    >>> nbsym.prove("r_utility == tn/tp").repair
    'r_utility == tp/tn'
    >>> nbsym.prove("nb_rule_in > 0", assume="r < cutoff", define="cutoff := tp/fp").status
    'proved'
    """
    if isinstance(time_limit, bool) or not isinstance(time_limit, int | float) or not time_limit > 0:
        raise InputError(f"The time limit must be a positive number of seconds; got {time_limit!r}.")
    model = own_model(define, assume, using)
    return PrintableVerdict.of(decide(read_claim(claim, model), model, k=k, time_limit=time_limit))


def theorems() -> list[PrintableVerdict]:
    """Prove the theorems about the catalogue's quantities. Each verdict has a `title`.

    >>> all(theorems())
    True
    """
    return list(map(PrintableVerdict.of, prove_theorems()))
