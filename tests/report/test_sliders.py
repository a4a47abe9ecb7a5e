"""The report's sliders, run in Chromium, beside the kernels."""

import re

import numpy as np
import pytest

import nbsym
from tests.report.browser import ask
from tests.report.test_evaluation_wording import evaluate, subjects

UTILITY = np.array([[0, -4, -10], [-1, 0, -5], [-3, -1, 0]])
NAMES = ["net_benefit", "relative_utility", "tp", "fn", "fp", "tn", "ppv", "npv"]
GIVEN = {
    "x": nbsym.Cuts("x", at=[1060, 1200]),
    "</script><b>y": nbsym.Cuts("y", at=[1040, 900]),
}
QUESTION = """
    const read = () => [...document.querySelectorAll("#sliders tbody tr")].map(row => [...row.cells].map(
        cell => cell.textContent));
    const start = read();
    const moved = [[8, 30], [40, 3], [95, 70], [25, 110]].map(places => {
        const at = {};
        sliders.forEach((slider, index) => {
            slider.value = places[index];
            slider.dispatchEvent(new Event("input"));
            at[slider.id] = data.stops[slider.id][slider.value].value;
        });
        return {at, exact: outcomes(at.threshold, at.prevalence), shown: read()};
    });
    document.getElementById("reset").click();
    return {start, moved, reset: read(), labelled: sliders.every(slider => slider.labels.length == 1)};
"""


def two_by_two(counts, rho, split, first_positive):
    cells = counts / counts.sum(axis=0) * rho
    pooled = np.add.reduceat(np.add.reduceat(cells, [0, first_positive], axis=0), [0, split], axis=1)
    return pooled / pooled.sum(axis=0), pooled.sum(axis=0)


@pytest.mark.parametrize(
    ("markers", "options"),
    [
        (
            GIVEN | {"zone": nbsym.GreyZone("x", at=[1100, 1250])},
            {"split": "Late", "threshold": 0.2, "harm": 0.01},
        ),
        (GIVEN, {"utility": UTILITY, "harm": 0.05}),
    ],
    ids=["threshold", "matrix"],
)
def test_the_page_gives_the_kernels_numbers(markers, options, tmp_path, program):
    mix, split = np.array([0.7, 0.2, 0.1]), 2 if "split" in options else 1
    result = evaluate(subjects(0), markers, prevalence=mix, **options)
    report = result.report(tmp_path / "report.html")
    seen = ask(program("chromium"), report, tmp_path, QUESTION)
    kernel = nbsym.kernel(NAMES)

    for move in seen["moved"]:
        r, share = move["at"].get("threshold"), move["at"]["prevalence"]
        below, above = np.split(mix, [split])
        rho = np.r_[(1 - share) * below / below.sum(), share * above / above.sum()]
        expected = {}
        for name, marker in result.markers.items():
            first_positive = split if name != "zone" else 1 if share / (1 - share) > r else 2
            tau, pooled = two_by_two(marker.counts, rho, split, first_positive)
            expected[name] = kernel(tau=tau, rho=pooled, u=[[r or 1, 0], [0, 1]], harm=options["harm"])
            if r is None:
                whole = kernel(tau=marker.tau, rho=rho, u=UTILITY, harm=options["harm"])
                expected[name] = {**expected[name], **{key: whole[key] for key in NAMES[:2]}}
        for row in move["exact"]:
            wanted = [float(expected[row["name"]][key]) for key in NAMES]
            assert [row[key] for key in NAMES] == pytest.approx(wanted, rel=1e-9, abs=1e-12)
        assert [row[0] for row in move["shown"]] == sorted(
            expected, key=lambda one: -expected[one]["net_benefit"]
        )
        for name, benefit, gain, found, *_ in move["shown"]:
            wanted = [
                scale * float(expected[name][key])
                for scale, key in zip((1000, 100, 1000), NAMES, strict=False)
            ]
            assert [float(benefit), float(gain[:-1]), float(found)] == pytest.approx(wanted, abs=0.501)

    section = report.read_text(encoding="utf-8").partition('id="sliders"')[2].partition("</section>")[0]
    without_script = re.findall(r'class="number"[^>]*>([^<]*)<', section)
    assert [cell for row in seen["start"] for cell in row[1:]] == without_script
    assert (seen["reset"], seen["labelled"]) == (seen["start"], True)


def test_the_sliders_start_at_the_reported_gain_whatever_chose_the_cuts():
    for criterion in ("utility", "youden"):
        result = evaluate(subjects(2, shifts=(0.6, 0.3)), criterion=criterion, threshold=0.4)
        for rule in result.summary().sliders().rules:
            reported = result.markers[rule.name].validated["relative_utility"]
            assert rule.values["relative_utility"] == pytest.approx(reported, abs=1e-4)
