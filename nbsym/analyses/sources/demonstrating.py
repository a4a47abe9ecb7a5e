"""`nbsym.demo`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike, sep
from pathlib import Path
from typing import Any

from nbsym.analyses.markers.evaluating import evaluate
from nbsym.analyses.markers.evaluating_tables import evaluate_table
from nbsym.analyses.markers.evaluation import Evaluation
from nbsym.analyses.sources.examples import ADNI_PREVALENCE, DATA, example
from nbsym.analyses.symbolic.checking import check
from nbsym.analyses.symbolic.cross_checks import STAGES, Agreement, kernel_agreement
from nbsym.analyses.symbolic.deriving import derive
from nbsym.analyses.symbolic.documenting import document
from nbsym.analyses.symbolic.printing import latex
from nbsym.analyses.symbolic.proving import prove
from nbsym.data.writing import check_writable, write_atomically
from nbsym.errors import InputError
from nbsym.report.tour import SIMULATED, SIMULATED_TITLE, cross_check_text, tour_text

_CLAIMS = ("r_upper == prior_odds*gplr", "gnlr == gnlr_stage1")


@dataclass(frozen=True, repr=False)
class Demonstration:
    """Prints as a tour. `.published` and `.simulated` are its two evaluations; `.files` are those written."""

    verdicts: dict[str, Any]
    agreement: dict[str, Agreement]
    published: Evaluation
    simulated: Evaluation
    files: Sequence[Path] = ()

    @property
    def passed(self) -> bool:
        return all(found.passed for found in self.agreement.values())

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdicts": {claim: verdict.to_dict() for claim, verdict in self.verdicts.items()},
            "cross_check": {"passed": self.passed, "errors": {n: a.error for n, a in self.agreement.items()}},
            "published": self.published.to_dict(),
            "simulated": self.simulated.to_dict(),
            "files": list(map(str, self.files)),
        }

    def __repr__(self) -> str:
        worst = max(found.error for found in self.agreement.values())
        return tour_text(
            derivation=str(derive("r_upper")),
            latex=latex("gplr", k=3, left_side=True),
            verdicts=map(str, self.verdicts.values()),
            manuscript=str(check(DATA / "paper.tex")).replace(f"{DATA}{sep}", ""),
            cross_check=cross_check_text(self.passed, len(self.agreement), STAGES, worst),
            published=self.published.summary(),
            simulated=self.simulated.summary(),
            files=self.files,
        )


def _example_files() -> dict[str, str]:
    matrices = example("adni").set_index("marker")
    return {
        "cohort.csv": example("cohort").to_csv(index=False, lineterminator="\n"),
        "study.csv": example("study").to_csv(index=False, lineterminator="\n"),
        "hippocampus.csv": matrices.loc["Hippocampus"].to_csv(index=False, lineterminator="\n"),
        **{
            name: (DATA / name).read_text(encoding="utf-8")
            for name in ("utility.csv", "wbc.csv", "paper.tex", "kappa.tex")
        },
    }


def demo(out: str | PathLike[str] | None = None) -> Demonstration:
    """The whole path on the built-in examples: derive, prove, cross-check, evaluate and report.

    With `out`, it writes a report, an appendix and the files that the manual's examples use in that folder.

    >>> import nbsym
    >>> nbsym.demo().published.ranking[0]
    'Hippocampus'
    """
    examples = {} if out is None else {Path(out, name): text for name, text in _example_files().items()}
    for path, text in examples.items():
        if check_writable(path).exists() and path.read_bytes() != text.encode():
            raise InputError(f"{path} exists and is not the example of that name. Choose another folder.")
    simulated = evaluate(example("cohort"), "Stage", prevalence=ADNI_PREVALENCE)
    simulated = replace(simulated, choices=[SIMULATED], title=SIMULATED_TITLE)
    files = [write_atomically(path, text) for path, text in examples.items()]
    if out is not None:
        files += [simulated.report(Path(out, "demo-report.html")), document(Path(out, "demo-appendix.tex"))]
    published = evaluate_table(DATA / "adni-matrices.csv", ADNI_PREVALENCE)
    verdicts = {claim: prove(claim) for claim in _CLAIMS}
    return Demonstration(verdicts, kernel_agreement(tables=1), published, simulated, files)
