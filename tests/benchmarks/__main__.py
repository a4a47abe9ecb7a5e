"""Times nbsym beside its peers: python -m tests.benchmarks [CASE...]

Needs the `benchmark` extra, and R with pROC, cutpointr and survey.
"""

import sys

from tests.benchmarks import commands, kernels, models, peers, reading, searches, surveys

MOST_MEMORY = 6


def ratio_in_words(ratio):
    return f"{ratio:.3g}x faster" if ratio >= 1 else f"{1 / ratio:.3g}x its time"


def target_in_words(target, ratio):
    if target is None:
        return ""
    return (f"{target:g}x" if target >= 1 else f"within {1 / target:g}x") + " MISSED" * (ratio < target)


cases = {
    case.__name__: case
    for case in (
        *kernels.CASES,
        *peers.CASES,
        *searches.CASES,
        *models.CASES,
        *surveys.CASES,
        *reading.CASES,
        *commands.CASES,
    )
}
if unknown := set(sys.argv[1:]) - cases.keys():
    sys.exit(f"No case is named {', '.join(unknown)}. The cases are {', '.join(cases)}.")
print(
    "| Work | nbsym, ms | Beside | ms | Ratio | Target | Memory over input |\n|---|--:|---|--:|---|---|--:|"
)
for name in sys.argv[1:] or cases:
    for row in cases[name]():
        ratio = row.peer_seconds / row.seconds
        target = target_in_words(row.target, ratio)
        memory = "" if row.memory is None else f"{row.memory:.1f}" + " MISSED" * (row.memory > MOST_MEMORY)
        times = f"{1000 * row.seconds:,.4g} | {row.peer} | {1000 * row.peer_seconds:,.4g}"
        print(f"| {row.work} | {times} | {ratio_in_words(ratio)} | {target} | {memory} |", flush=True)
