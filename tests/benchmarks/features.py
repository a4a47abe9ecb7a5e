"""Each feature at the usual size and at ten times it: python -m tests.benchmarks.features [WORD]"""

import shlex
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
from click.testing import CliRunner

import nbsym
from nbsym.cli import main
from tests.benchmarks.timing import best_time

SUBJECTS, SECTIONS, STAGES = 600, 30, 3
EVALUATE = "evaluate study.csv --stage diagnosis --order control,benign,cancer --split cancer --threshold 0.2"
FEATURES = {
    "Two markers": f"{EVALUATE} --marker CA19_9 --marker urine",
    "With an HTML report": f"{EVALUATE} --marker CA19_9 --marker urine --report report.html",
    "With a Word report": f"{EVALUATE} --marker CA19_9 --marker urine --report report.docx",
    "Cuts for a paper's kappa": f"{EVALUATE} --marker urine --using kappa.tex --criterion kappa",
    "Cuts for a target": f"{EVALUATE} --marker urine --require 'sensitivity >= 0.9'",
    "A grey zone": f"{EVALUATE} --grey-zone CA19_9:0.95,0.95",
    "Two scores": f"{EVALUATE} --score clinical=age,sex --score 'both=age,sex,log(urine)'",
    "Probabilities": f"{EVALUATE} --probabilities model=p_control,p_benign,p_cancer",
    "A survey design": f"{EVALUATE} --marker CA19_9 --weights weight --cluster clinic --survey-strata cohort",
    "Subgroups": f"{EVALUATE} --marker CA19_9 --by cohort",
    "Text results, saved": f"{EVALUATE} --marker scan --levels scan=low,mid,high --save-rule rule.json",
    "`validate`": "validate rule.json study.csv",
    "`apply`": "apply rule.json study.csv --out results.csv",
    "`roc`": "roc study.csv --stage diagnosis --order 'control|benign,cancer' --marker CA19_9 --marker p_cancer",
    "`check`": "check thesis.tex",
    "`prove` a bound": "prove 'kappa <= 1' --using kappa.tex --k {k}",
    "`solve`": "solve 'nb_rule_in == harm' --for r --k {k}",
    "A variance": "derive rnb_rule_in --variance --k {k}",
}
SECTION = r"""
\section{Test NUMBER} Let $A_{NUMBER}$ be a positive result and $D$ the disease.
\[ P(D \mid A_{NUMBER}) =
   \frac{P(A_{NUMBER} \mid D) P(D)}{P(A_{NUMBER} \mid D) P(D) + P(A_{NUMBER} \mid \bar D) P(\bar D)} \]
\[ G_{NUMBER} = \frac{x}{x + NUMBER y} = 1 - \frac{NUMBER y}{x + NUMBER y} \]
\[ \sum_{i=1}^{n} (a_i + NUMBER) = NUMBER n + \sum_{i=1}^{n} a_i \]
"""


def write_inputs(scale):
    nbsym.demo(".")
    rng = np.random.default_rng(scale)
    study = nbsym.example("study").sample(SUBJECTS * scale, replace=True, random_state=rng)
    for marker in ("CA19_9", "urine"):
        study[marker] = (study[marker] * rng.lognormal(0, 0.2, len(study))).round(4)
    study.to_csv("study.csv", index=False)
    sections = (SECTION.replace("NUMBER", str(number + 2)) for number in range(SECTIONS * scale // 3))
    Path("thesis.tex").write_text("".join(sections))


def seconds(arguments):
    """Warm, in this process; and as a whole process."""
    whole = [sys.executable, "-m", "nbsym", *arguments]
    run, warm = best_time(lambda: CliRunner().invoke(main, arguments), 0)
    assert run.exit_code == 0, run.output
    return warm, best_time(lambda: subprocess.run(whole, capture_output=True, check=True), 0)[1]


chosen = {name: command for name, command in FEATURES.items() if "".join(sys.argv[1:]) in name}
times = {name: [] for name in chosen}
for scale in (1, 10):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_inputs(scale)
        for name, command in chosen.items():
            times[name].append(seconds(shlex.split(command.format(k=STAGES * scale))))
print("| Feature | Warm | Ten times the size | Whole process | Ten times the size |\n|---|--:|--:|--:|--:|")
for name, both in times.items():
    print(f"| {name} | {' | '.join(f'{taken:.2f}' for taken in np.transpose(both).ravel())} |")
importing = partial(subprocess.run, [sys.executable, "-c", "import sympy, pandas"], check=True)
print(f"| For scale, `import sympy, pandas` | | | {best_time(importing)[1]:.2f} | |")
