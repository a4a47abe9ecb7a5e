"""pdflatex is the oracle. Only displays hold digits, so the digits on its pages are those of the displays."""

import random
import re
import subprocess

import pytest

from nbsym.manuscripts.documents.stream import Display

PREAMBLE = r"""\documentclass{article}
\usepackage{mathtools,verbatim,ifthen,etoolbox}
\usepackage{mine}
\pagestyle{empty} \renewcommand{\theequation}{} \showoutput \hbadness=10000 \hfuzz=\maxdimen
\def\x{1} \def\y{2} \newif\ifold \newtoggle{long} \newboolean{short}
\newcommand{\pair}[2][3]{#1#2} \def\upto#1/#2;{#2#1} \newcommand{\shown}[1]{\[#1\]}
\NewDocumentCommand{\rich}{s o m}{\IfBooleanTF{#1}{4}{5}\IfValueT{#2}{#2}#3}
\DeclarePairedDelimiter{\abs}{\lvert}{\rvert} \DeclareMathOperator{\op}{6}
\DeclarePairedDelimiterX{\given}[2]{(}{)}{#2\delimsize\vert#1}
\newenvironment{mine}[1]{\def\x{#1}\begin{equation}}{\end{equation}}
\NewDocumentEnvironment{twice}{b}{\begin{gather}#1\\#1\end{gather}}{}
\newenvironment{bare}{\equation}{\endequation}
\newcommand{\load}[1]{\input{#1}} \newcommand{\maker}[1]{\newcommand{#1}[1]{7##1}} \maker{\made}
\AtBeginDocument{\def\late{8}}
\begin{document}
"""
BESIDE = {
    "mine.sty": r"\ProvidesPackage{mine}\newcommand{\be}{\begin{equation}}\newcommand{\ee}{\end{equation}}"
    r"\def\starry{\@ifstar\st@r\pl@in}\def\st@r#1{9#1}\def\pl@in#1{#1#1}",
    "part.tex": "\\[ \\x 0 \\]\\def\\y{\\x 4}\n\\endinput \\[ 5 \\]\n\\[ 6 \\]\n",
}
# N stands for a digit, F for a formula and B for a block.
FORMULAS = [
    *(
        "N",
        r"\x",
        r"\y",
        r"\pair{F}",
        r"\pair[N]{F}",
        r"\pair NN",
        r"\upto NN/N;",
        r"\rich{F}",
        r"\rich*[N]{F}",
    ),
    *(
        r"\abs*{F}",
        r"\abs[\big]{F}",
        r"\op",
        r"\given{N}{F}",
        r"\made{F}",
        r"\late",
        r"\starry*N",
        r"\starry N",
    ),
    *(r"\ifold F\else F\fi", r"\csname x\endcsname", r"{\def\x{N}\x}\x", r"{}\ifmmode N\else N\fi", "N% N\n"),
    *(r"\ifcase N F\or F\or F\else F\fi", r"\expandafter\pair\expandafter{\x}"),
]
BLOCKS = [
    *(
        r"\[F\]",
        "$$F$$",
        r"\be F\ee",
        r"\shown{F}",
        r"\begin{mine}{N}F\end{mine}",
        r"\begin{bare}F\end{bare}",
    ),
    *(rf"\begin{{{name}}}F\end{{{name}}}" for name in ("align*", "flalign", "multline", "eqnarray", "twice")),
    *(rf"\begin{{{name}}}{{1}}F\end{{{name}}}" for name in ("alignat", "xalignat", "xxalignat")),
    *(r"\def\x{N}", r"\gdef\y{N}", r"\edef\x{\y N}", r"\let\y\x", r"\global\let\y=\x", r"\renewcommand\x{N}"),
    *(r"\providecommand{\x}{N}", r"\expandafter\def\csname x\endcsname{N}", r"\edef\x{N\noexpand\late}"),
    *(r"\oldtrue", r"\oldfalse", r"\toggletrue{long}", r"\togglefalse{long}", r"\setboolean{short}{true}"),
    *(r"a {B B} B", r"\begingroup B B\endgroup B", r"\begin{center}B B\end{center}", r"\bgroup B\egroup B"),
    *(r"\ifold B\else B\fi", r"\unless\ifold B\fi", r"\iffalse B\ifold B\else B\fi\fi", r"\if0 B\fi a"),
    *(r"\ifnum N>N B\else B\fi", r"\ifx\x\y B\else B\fi", r"\iftoggle{long}{B}{B}", r"\ifdefined\x B\fi"),
    *(
        r"\ifthenelse{\boolean{short}}{B}{B}",
        r"\ifthenelse{\equal{N}{N}}{B}{B}",
        r"\IfFileExists{lost}{B}{B}",
    ),
    *(
        r"\input{part}",
        r"\input part ",
        r"\load{part}",
        "% \\[N\\]\n",
    ),
]
OUTERMOST = [
    "\\begin{comment}\n\\[N\\]\n\\end{comment}",
    "\\begin{verbatim}\n\\[a\\] % $\n\\end{verbatim}",
    r"\verb|\[%| B",
    r"a\% \$ $a$$b$ B",
]


def filled(template, rng, depth):
    def fill(match):
        if match[0] == "N":
            return str(rng.randrange(10))
        choices = FORMULAS if match[0] == "F" else BLOCKS
        return filled(rng.choice(choices if depth < 3 else choices[:3]), rng, depth + 1) + " "

    return re.sub(r"(?<![fI])[NFB]", fill, template)


@pytest.mark.parametrize("seed", range(3))
def test_the_displays_are_those_that_pdflatex_sets(read, tmp_path, program, seed):
    rng = random.Random(seed)
    templates = rng.sample([*BLOCKS, *OUTERMOST] * 4, 4 * len([*BLOCKS, *OUTERMOST]))
    body = "\n\n".join(filled(template, rng, 0) + "\n\\[\\x\\y\\]" for template in templates)
    parts = read({"paper.tex": f"{PREAMBLE}{body}\n\\end{{document}}\n\\[ 0 \\]", **BESIDE})
    command = [program("pdflatex"), "-interaction=batchmode", "-halt-on-error", "-draftmode", "paper.tex"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    log = (tmp_path / "paper.log").read_text(errors="replace")
    typeset = re.findall(r"^\.+\\OT1/\S+ (\d)$", log, re.MULTILINE)

    displays = [part for part in parts if isinstance(part, Display)]
    assert [display.fault for display in displays if display.fault] == []
    assert len(typeset) > 800
    assert [token.text for display in displays for token in display.tokens if token.text.isdigit()] == typeset
