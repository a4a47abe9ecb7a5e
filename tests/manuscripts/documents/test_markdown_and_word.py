import random
import subprocess
import zipfile

import pytest

from nbsym import InputError
from nbsym.analyses.inputs.documents import parts_of
from nbsym.manuscripts.documents.stream import Display

TEXTS = {
    "If $ r = 1 $, pay $5 for a_b or $6": "If $r = 1$ , pay $5 for a_b or $6",
    "# A $k$\nIf **so**, 5% of $a$\n\n- b\n- c\n": "§ A $k$ ¶ If so, 5% of $a$ • b • c",
    "It costs $5 or $6, \\$x\\$ and \\[1\\].": "It costs $5 or $6, $x$ and [1].",
    "```{r}\n$$ a $$\n```\n~~~\n$$ b $$\n~~~\n`$$ c $$`\n\n    $$ d $$\n\n<!-- $$ e $$ -->": "",
    "so\n$$\na\n=\nb\n- c\n+ d\n\n    + e\n$$\nend": "so [a = b - c + d + e] end",
    "1. a\n\n    $$ b $$\n\n    ```r\n    $$ c $$\n    ```\n": "• a ¶ [b]",
    '!!! note "N"\n\n    $$ a $$\n': '!!! note "N" ¶ [a]',
    "> $$\n> a\n> > b\n> $$": "[a > b]",
    "\\[ a = b \\] \\(c\\) $`d`$ \\\\[ e = f \\\\]": "[a = b] $c$ $d$ [e = f]",
    "```math\na\n```\n```{math}\n:label: x\nb\n```\n```{=latex}\n\\[ c \\]\n```": "[a] [b] [c]",
    "```{theorem}\nIf $a$, $$ b $$\n```": "If $a$ , [b]",
    "\\newcommand{\\x}{\n a}\n\n$$\\def\\y{b}$$ $\\def\\z{c}$ $$\\x\\y\\z$$": "[abc]",
    "---\nheader-includes:\n  - \\newcommand{\\x}{a}\ntitle: $$ b $$\n---\n$$\\x$$": "[a]",
    "<!-- nbsym: k=3 -->\n::: {.callout-note}\n$$ a = `r x$y` $$\n:::": "<k=3> [a = ?]",
    "| $a$ | b |": "• $a$ • b •",
    "$$ a = 5% $$\n\nb $$ c\n\n$$ d $$": "[!] ¶ b [!] c ¶ [d]",
    "```r\n$$ a $$": "[!]",
}


@pytest.mark.parametrize(("text", "expected"), TEXTS.items())
def test_parts(read, sketch, text, expected):
    assert sketch(read({"paper.qmd": text})) == expected


def test_jekyll_writes_inline_mathematics_with_two_dollars(read, sketch):
    assert sketch(read({"post.md": "Let $$p$$ be\n\n$$ p = 1 $$"})) == "Let $p$ be ¶ [p = 1]"


def test_lines_labels_and_environments(read):
    text = (
        "---\ntitle: x\n---\n```{r}\n1\n```\n$$\na\n$$ {#eq-a}\n\n"
        "\\begin{align}\nb \\\\\nc (\\#eq:c)\n\\end{align}\n\n$$\\begin{gather*} d \\end{gather*}$$"
    )
    displays = [part for part in read({"paper.Rmd": text}) if isinstance(part, Display)]
    assert [(each.line, each.environment, each.label) for each in displays] == [
        (7, "displaymath", "eq-a"),
        (11, "align", "eq:c"),
        (16, "gather", None),
    ]
    assert [token.at for token in displays[1].tokens if token.text.isalpha()] == [12, 13]


def test_includes_children_and_headers(read, sketch):
    files = {
        "paper.qmd": "---\nformat:\n  pdf:\n    include-in-header:\n      - file: x.tex\n---\n"
        "{{< include _a.qmd >}}\n```{r child='b.Rmd'}\n```\n{{< include lost.qmd >}}",
        "_quarto.yml": "include-in-header: y.tex\n",
        "x.tex": r"\newcommand{\x}{a}",
        "y.tex": r"\newcommand{\y}{b}",
        "_a.qmd": r"$$\x$$",
        "b.Rmd": r"$$\y$$",
    }
    assert sketch(read(files)) == "[a] [b] [!]"


def test_mangled_text_never_crashes(read):
    rng = random.Random(0)
    displays = 0
    for _ in range(400):
        text, other = rng.choices(list(TEXTS), k=2)
        cut, start = rng.randrange(len(text)), rng.randrange(len(other))
        try:
            parts = read({"a.md": text[:cut] + other[start : start + 9] + text[cut + rng.randrange(5) :]})
        except InputError:
            continue
        displays += sum(isinstance(part, Display) for part in parts)
    assert displays > 300


def test_word(tmp_path, program, sketch):
    text = "# T\n\nIf $r=1$,[^1]\n\n$$a=\\frac{b}{c}$$\n\n\\% nbsym: k=3\n\n$d=e$ (2)\n\n[^1]: note"
    subprocess.run([program("pandoc"), "-o", tmp_path / "a.docx"], input=text.encode(), check=True)
    parts = parts_of(tmp_path / "a.docx")
    assert sketch(parts) == r"§ T ¶ If $r = 1$ , ¶ note ¶ [a = \frac{b}{c}] ¶ <k=3> ¶ [d = e] (2)"
    assert [part.line for part in parts if isinstance(part, Display)] == [4, 6]

    with zipfile.ZipFile(tmp_path / "a.docx") as old, zipfile.ZipFile(tmp_path / "b.docx", "w") as new:
        embedded = (
            b'<w:p><w:r><w:object><o:OLEObject ProgID="Equation.DSMT4"/></w:object></w:r></w:p></w:body>'
        )
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</w:body>", embedded))
    assert "MathType" in parts_of(tmp_path / "b.docx")[0].fault


def test_a_damaged_word_file_is_refused(read):
    with pytest.raises(InputError, match="not a Word document"):
        read({"a.docx": "text"})


def test_words_numbers_and_stacks_of_equations(tmp_path, program, sketch):
    text = r"$$a=b\text{ (A.1)}$$ $$a=b\qquad(2)$$ $$a=b(3)$$ $$\begin{matrix}a&=b\\&=c\#(4)\end{matrix}$$"
    subprocess.run([program("pandoc"), "-o", tmp_path / "a.docx"], input=text.encode(), check=True)
    displays = [part for part in parts_of(tmp_path / "a.docx") if isinstance(part, Display)]
    assert [display.label for display in displays] == ["A.1", "2", None, "4"]
    assert sketch(displays[:2]) == "[a = b] [a = b]"
    assert displays[3].environment == "align"
