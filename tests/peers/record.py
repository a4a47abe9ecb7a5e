"""Stores other packages' answers on the simulated studies: python -m tests.peers.record

Needs the `benchmark` extra, and R with pROC, cutpointr and jsonlite.
"""

import json
import subprocess
import tempfile
from importlib.metadata import version
from pathlib import Path

import dcurves

from tests.peers.studies import STUDIES, THRESHOLDS, study

HERE = Path(__file__).parent


def from_r(frame):
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "study.csv"), index=False)
        run = subprocess.run(["Rscript", HERE / "record.R", path], capture_output=True, text=True, check=True)
    return json.loads(run.stdout)


def from_dcurves(frame, **options):
    curves = dcurves.dca(frame, "ill", ["risk"], THRESHOLDS, **options)
    own, everyone = (curves[curves.model == name] for name in ("risk", "all"))
    return {
        "net_benefit": own.net_benefit.tolist(),
        "interventions_avoided": own.net_intervention_avoided.tolist(),
        "treat_all": everyone.net_benefit.tolist(),
    }


answers = {}
for name in STUDIES:
    frame = study(name)
    answers[name] = from_r(frame)
    answers["versions"] = answers[name].pop("versions") | {"dcurves": version("dcurves")}
    answers[name]["dcurves"] = {
        "plain": from_dcurves(frame),
        "harm": from_dcurves(frame, harm={"risk": 0.02}),
        "prevalence": from_dcurves(frame, prevalence=0.15),
    }
(HERE / "answers.json").write_text(json.dumps(answers, indent=1, sort_keys=True) + "\n")
