import contextlib
import random
from pathlib import Path

import pytest

from nbsym import InputError
from nbsym.manuscripts.documents.collecting import Collector
from nbsym.manuscripts.documents.files import Files, Source
from nbsym.manuscripts.documents.latex import LatexReader
from nbsym.manuscripts.documents.stream import Display


def read_latex_text(text):
    parts = Collector()
    LatexReader(Files(Path("paper.tex"), lambda _: ""), parts).read(Source("paper.tex", text))
    return parts.finished()


PROSE = {
    r"If $r = O$, \emph{then}~\[ a \] where \(b\) is 5\%.": "If $r = O$ , then [a] where $b$ is 5%.",
    "One.\n\nTwo % gone\nwords": "One. ¶ Two words",
    r"\section*[s]{A $k$}\label{if} b \begin{itemize}\item c\item<2-> d\end{itemize}": "§ A $k$ ¶ b • c • d",
    "It holds when\\footnote{See $x$.} \\[ a \\]\n\nNext": "It holds when [a] ¶ See $x$ . ¶ Next",
    r"By \eqref{eq:if} and \citep[p.~2]{when}": "By (…) and (…)",
    r"\documentclass{article}\title{T} x $y$ \begin{document} a \end{document} b": "§ ¶ a",
    r"\begin{tabular}{ll} $a=1$ & b \\ c \end{tabular}": "• ll $a=1$ • b • c",
    r"\begin{tikzpicture} \node {$x = 1$}; \end{tikzpicture} a": "• a",
    r"\newcommand{\Se}{\ensuremath{s}} \Se{} $a \text{ if $b$}$": r"$s$ $a \text{ if $b$}$",
    r"if \begin{subequations}\begin{equation} a \end{equation}\end{subequations}": "if [a]",
    "\\def\\p{\\pi} % nbsym: \\p_j := x\n\\[ a % NBSYM: k=3\n\\] \\if01 %nbsym:\n\\fi": r"<\pi_j := x> <k=3> [a]",
    r"\url{a%b} \lstinline{$} \mintinline{r}{x$y} \[ a \]": "[a]",
    r"\lstnewenvironment{rcode}{}{} \begin{rcode} x$y $$ \end{rcode} \[ a \]": "[a]",
    r"\newenvironment{r}{\verbatim}{\endverbatim} \begin{r} $$ \end{r} \[ a \]": "[a]",
    r"\newenvironment{comment}{\small}{} \begin{comment} \[ a \] \end{comment}": "[a]",
    r"\def\theequation{\arabic{equation}} \[ a \stepcounter{equation}\tag{\theequation} \]": "[a]",
}
SLIDES = {
    r"\begin{frame}<1->[t]{Title} \only<2>{\[ a \]} \end{frame}": "§ Title ¶ [a]",
    r"\[ a \pause \uncover<2->{= b} \only<3->{= c} \]": "[a = b = c]",
    r"\[ a = \only<1>{b}\only<2>{c} \]": "[!]",
}
DOUBTS = {
    r"\ifCLASSOPTIONdraft\def\x{a}\else\def\x{b}\fi \[\x\] \[a \iff b\]": r"[!] [a \iff b]",
    r"\iffalse \ifXeTeX \else \[a\] \fi \ifcsdef{a}{}{} \fi \[b\]": "[b]",
    r"\ifnum\value{v}>1 \def\x{a}\else\def\x{b}\fi \[\x\] \def\x{c} \[\x\]": "v>1 [!] [c]",
    r"\ifdefined\x\else\def\x{a}\fi \[\x\]": "[a]",
    r"\ifpdf \[a\] \else \[b\] \fi \[ \ifpdf a\else b\fi \]": "[a] [b] [!]",
    r"\newif\ifa \ifpdf\atrue\fi \ifa\def\x{a}\else\def\x{b}\fi \[\x\]": "[!]",
    r"\def\x{a} \mode<presentation>{\def\x{b}} \[\x\]": "[!]",
    r"\def\x{a} \textbf{\def\x{b}} \[\x\]": "[a]",
    r"\def\x{a} \patchcmd{\x}{}{}{}{} \[\x\]": "[!]",
    r"\def\x{a} \def\set{\advance\n\def\x{b}} \set \[\x\]": "[!]",
    r"\edef\x{\the\n} \[\x\] \[a\]": "[!] [a]",
    r"\renewenvironment{equation}{\@odd\old}{\endold} \begin{equation} a \end{equation}": "[a]",
    r"\def\[{\left[} \def\]{\right]} $$ \[ a \] $$": r"[\left[ a \right]]",
}
DAMAGE = {
    r"\[ a \begin{equation} b \end{equation}": "[!] [b]",
    "$$ a\n\n\\[ b \\] $ c\n\n$$ d $$": "[!] ¶ [b] $!$ ¶ [d]",
    r"\def\a{\a} \[ \a \] \[ b \]": "[!] [b]",
    r"\def\a{\csname\a} \[ \a \] \[ b \]": "[!] [b]",
    r"\def\a#1;{} \a \[ b \]": "[!] [b]",
    r"\[ a \] \iffalse \[ b \]": "[a] [!]",
    r"\begin{verbatim} \[ b \]": "[!]",
    r"\input{lost} \input{lost} \input{glyphtounicode} \usepackage{amsmath,../lost} \[ a \]": "[!] [!] [a]",
}
TEXTS = PROSE | SLIDES | DOUBTS | DAMAGE


@pytest.mark.parametrize(("text", "expected"), TEXTS.items())
def test_parts(sketch, text, expected):
    assert sketch(read_latex_text(text)) == expected


def test_a_display_knows_its_place_and_source():
    text = "\\def\\x{a}\n\n\\begin{alignat*}{2}\n \\x &= b \\label{eq:b} \\\\\n c &= d\n\\end{alignat*} e"
    (display,) = (part for part in read_latex_text(text) if isinstance(part, Display))
    assert (display.line, display.environment, display.label) == (3, "alignat", "eq:b")
    assert display.source == text[text.index(r"\begin") : -2]
    assert [token.at for token in display.tokens if token.text in "ac"] == [4, 5]


def test_included_files_keep_their_own_lines(read):
    parts = read({"a.tex": "\\include{b}\n\\[ \\input{c} \\]", "b.tex": "\n\n\\[ b \\]", "c.tex": "c"})
    displays = [part for part in parts if isinstance(part, Display)]
    assert [(Path(each.file).name, each.line) for each in displays] == [("b.tex", 3), ("a.tex", 2)]
    assert "c" in [token.text for token in displays[1].tokens]


def test_imports_and_subfiles(read, sketch):
    files = {
        "a.tex": r"\begin{document}\import{deep/}{top} \subfile{sub} \[e\]\end{document}",
        "deep/top.tex": r"\input{leaf} \subimport{er/}{leaf}",
        "deep/leaf.tex": r"\[b\]",
        "deep/er/leaf.tex": r"\[c\]",
        "sub.tex": r"\documentclass[a]{subfiles}\begin{document}\[d\]\end{document}\[z\]",
    }
    assert sketch(read(files)) == "[b] [c] [d] [e]"


def test_a_subfile_alone_has_the_macros_of_its_main_file(read, sketch):
    files = {
        "parts/one.tex": r"\documentclass[../main.tex]{subfiles}\begin{document}\[\x\]\end{document}",
        "main.tex": "\\documentclass{book}\\input{macros}\n\\begin{document}\\[b\\]\\end{document}",
        "macros.tex": r"\def\x{a}",
    }
    assert sketch(read(files)) == "[a]"


def test_the_programming_of_a_class_hides_nothing(read, sketch):
    files = {
        "a.tex": r"\documentclass{journal}\begin{document}\maketitle\boxed{\[\R\]}\[\frac12\]\end{document}",
        "journal.cls": r"\def\maketitle{\@tempa\loop\iftrue\repeat}\def\boxed#1{\setbox\@b}\def\R{r}"
        r"\def\[{\relax\ifmmode\@badmath\else$$\fi}\def\frac#1#2{{#1\@@over#2}}{\ifx\a",
    }
    assert sketch(read(files)) == r"[r] [\frac12]"


def test_sweave_chunks_are_passed_over(read, sketch):
    text = "a\n<<one, child='b.Rnw'>>=\n@\n<<>>=\nx$y %in% '\\['\n\n@ %def x\n\\[ c \\]"
    parts = read({"a.Rnw": text, "b.Rnw": "<<>>=\n$$\n@\n\\[ b \\]"})
    assert sketch(parts) == "a [b] [c]"
    assert parts[-1].line == 8


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.tex": r"\input{a}"}, "include itself"),
        ({"a.tex": r"\[ \input{a} \]"}, "include itself"),
        ({"a.tex": "\n\\newcommand{\\a}{ \\[ b \\]"}, r"a.tex, line 2.*closing \} is missing"),
        ({"a.tex": r"\def\a{\a " + "x" * 5000 + "}" + r"\[\a\]" * 20}, "tokens in all"),
        ({"a.tex": "a" * (2 * 1024**2 + 1)}, "2 MiB"),
        ({"a.pdf": ""}, "that it was made from"),
    ],
)
def test_limits(read, files, message):
    with pytest.raises(InputError, match=message):
        read(files)


def test_mangled_text_never_crashes():
    rng = random.Random(0)
    texts = [text for text in TEXTS if r"\def\a{" not in text]
    displays = 0
    for _ in range(1500):
        text, other = rng.choices(texts, k=2)
        cut, start = rng.randrange(len(text)), rng.randrange(len(other))
        with contextlib.suppress(InputError):
            parts = read_latex_text(text[:cut] + other[start : start + 12] + text[cut + rng.randrange(9) :])
            displays += sum(isinstance(part, Display) for part in parts)
    assert displays > 1000
