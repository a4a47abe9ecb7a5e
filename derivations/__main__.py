"""Writes the files that the scripts generate."""

from derivations.output import ROOT, generated

for name, content in generated().items():
    (ROOT / name).write_text(content, encoding="utf-8", newline="\n")
    print(f"Wrote {name}")
