import pytest

from nbsym.analyses.inputs.documents import parts_of
from nbsym.manuscripts.documents.stream import Break, Directive, Display, InlineFormula
from nbsym.notation.tex.tokens import spelt


@pytest.fixture
def read(tmp_path):
    """Writes the files, and gives the parts of the first."""

    def parts(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        return parts_of(tmp_path / next(iter(files)))

    return parts


@pytest.fixture(scope="session")
def sketch():
    """Parts as one line: [display], [!] for a fault, $inline$, <directive>, and ¶, • or § for a break."""

    def drawn(part):
        if isinstance(part, Display):
            return "[!]" if part.fault else f"[{spelt(part.tokens)}]"
        if isinstance(part, InlineFormula):
            return "$!$" if part.fault else f"${spelt(part.tokens)}$"
        if isinstance(part, Directive):
            return f"<{spelt(part.tokens)}>"
        if isinstance(part, Break):
            return {"paragraph": "¶", "item": "•", "section": "§"}[part.kind]
        return part.text.strip()

    return lambda parts: " ".join(filter(None, map(drawn, parts))).strip("¶ ")
