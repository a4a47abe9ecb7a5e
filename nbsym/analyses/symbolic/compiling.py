"""`nbsym.kernel`."""

from collections.abc import Iterable, Mapping

from nbsym.algebra.forms import quantity_names
from nbsym.analyses.inputs.formulas import Formula, read_value
from nbsym.analyses.inputs.own_model import Assume, Define, Using, own_model
from nbsym.data.options import one_or_many
from nbsym.errors import InputError
from nbsym.kernels.kernel import Kernel
from nbsym.notation.staging import in_stages


def kernel(
    formulas: Formula | Iterable[Formula] | Mapping[str, Formula] | None = None,
    k: int | None = None,
    *,
    m: int | None = None,
    threads: int | None = None,
    compiled: bool | None = None,
    define: Define = (),
    assume: Assume = (),
    using: Using = None,
) -> Kernel:
    """Compile catalogue names, formula strings or SymPy expressions into one fast function.

    Each output is named by its formula, or by its key if `formulas` is a mapping; the default is the
    quantities of `define` and `using`, or else the whole catalogue. A manuscript's table and prevalences are
    passed as `tau` and `rho`.

    `m` is the number of results where it differs from `k`. Without `k`, the arrays give the size.
    Large batches run on `threads` threads, by default one for each core. Floats run in NumPy until the work
    repays compiling to machine code; `compiled=True` compiles at the first call, and `False` never does.

    The kernel takes `tau` (..., m, k), `rho` (..., k), `r` (...), `u`, `q`, `harm` and your own symbols by
    name, and broadcasts their leading axes. `.exact(...)` works on fractions, `.precise(digits, ...)` in
    mpmath, and `.source` shows the generated code.

    >>> import nbsym
    >>> f = nbsym.kernel(["rnb_rule_in", "gplr"], k=2)
    >>> table = {"tau": [[0.8, 0.25], [0.2, 0.75]], "rho": [0.6, 0.4]}
    >>> f(**table, r=[0.25, 1])["rnb_rule_in"].round(3)
    array([0.675, 0.45 ])
    >>> f.exact(**table, r="1/4")["gplr"]
    Fraction(15, 4)
    """
    if m is not None and k is None:
        raise InputError("m needs k as well; leave both out to take the size from the arrays.")
    if threads is not None and threads < 1:
        raise InputError(f"threads must be at least 1; got {threads!r}.")
    model = own_model(define, assume, using)
    sources = (
        (model.own_quantities or quantity_names(square=m in (None, k))) if formulas is None else formulas
    )
    named = (
        sources if isinstance(sources, Mapping) else {str(source): source for source in one_or_many(sources)}
    )
    if not named:
        raise InputError("Give at least one formula.")
    staged = {name: in_stages(read_value(source, model), model, k) for name, source in named.items()}
    return Kernel(staged, k, m, threads=threads, compiled=compiled, cross_checked=True)
