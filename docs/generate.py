"""Writes the reference pages and the README's figure: python docs/generate.py"""

import inspect
import re
from pathlib import Path

import click

import nbsym
from nbsym.cli import main

DOCS = Path(__file__).parent
GENERATED = "<!-- Written by docs/generate.py. -->"
SYMBOLS = r"""
A subject's true stage is $d = 0, \ldots, k-1$, where 0 is disease-free, and a test gives the result $b$, where 0
is negative. In every matrix, rows are results and columns are true stages.

| Input | LaTeX | Meaning |
|---|---|---|
| `tau[b, d]` | $\tau_{bd}$ | probability of result $b$ at stage $d$; each column sums to 1 |
| `rho[d]` | $\rho_d$ | prevalence of stage $d$; sums to 1 |
| `r` | $r$ | harm of a false positive over benefit of a true positive; the threshold probability is $r/(1+r)$ |
| `u[b, d]` | $u_{bd}$ | utility of acting on result $b$ at stage $d$ |
| `q[b]` | $q_b$ | probability of result $b$ from a test that ignores the subject; sums to 1 |
| `harm` | | cost of testing, in the units of $u$ |
| `W[i]` | $W_i$ | short for $\rho_i / (1 - \rho_0)$ |
| `prior_odds` | $O$ | short for $(1 - \rho_0) / \rho_0$ |

`nbsym derive NAME --steps` shows how each formula follows from the matrices.
"""


def formulas_page():
    entries = [
        f"### `{name}`\n\n{meaning[0].upper()}{meaning[1:]}.\n\n```math\n{nbsym.latex(name, left_side=True)}\n```"
        for name, meaning in nbsym.quantities().items()
    ]
    return ["# Formulas", SYMBOLS.strip(), "## Quantities", *entries]


def api_page():
    sections = [
        "# Python API",
        "Bad input raises `nbsym.InputError`, a `ValueError`. [Files in and out](files.md#output) lists the\n"
        "methods that results share.",
    ]
    for name in sorted(set(nbsym.__all__) - {"InputError"}):
        function = getattr(nbsym, name)
        signature = inspect.signature(function)
        bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
        call = signature.replace(parameters=bare, return_annotation=signature.empty)
        text = re.sub(
            r"^>>> .*(\n.+)*",
            lambda example: f"```pycon\n{example[0]}\n```",
            inspect.getdoc(function),
            flags=re.M,
        )
        sections += [f"## `{name}`", f"`nbsym.{name}{call}`", text]
    return sections


def option_row(option, context):
    spelling = " ".join(
        filter(None, [option.opts[0], None if option.is_flag else option.make_metavar(context)])
    )
    default = f" Default: {option.default}." if option.show_default else ""
    cells = (f"`{spelling}`", " ".join(f"{option.help or ''}{default}".split()))
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def commands_page():
    context = click.Context(main)
    sections = [
        "# Commands",
        inspect.cleandoc(main.help),
        "Results go to stdout; notes and progress go to stderr. Lists are separated by commas, and a number\n"
        "may be a fraction such as `1/4`.",
    ]
    for name in main.list_commands(context):
        command = main.get_command(context, name)
        arguments = [
            param.make_metavar(context) for param in command.params if isinstance(param, click.Argument)
        ]
        rows = [option_row(param, context) for param in command.params if isinstance(param, click.Option)]
        sections += [
            f"## `{' '.join(['nbsym', name, *arguments])}`",
            inspect.cleandoc(command.help).replace("\b\n", ""),
            "\n".join(["| Option | |", "|---|---|", *rows]),
        ]
    return sections


def pages():
    made = {"formulas.md": formulas_page(), "api.md": api_page(), "commands.md": commands_page()}
    return {DOCS / name: "\n\n".join([GENERATED, *sections]) + "\n" for name, sections in made.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
    setting = {"prevalence": [0.72, 0.2, 0.08], "threshold": 0.2}
    result = nbsym.evaluate(nbsym.example("cohort"), "Stage", ["Hippocampus", "TAU"], **setting)
    result.plot("decision-curve").figure.savefig(DOCS / "decision-curve.png", dpi=110, bbox_inches="tight")
