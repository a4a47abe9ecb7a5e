"""`nbsym apply`: a copy of a file of patients, with each one's result."""

from collections import Counter
from pathlib import Path
from typing import Any

from nbsym.data.spelling import name_key, quoted
from nbsym.data.writing import check_writable, write_atomically
from nbsym.errors import InputError
from nbsym.report.formats.csv import copy_with_column
from nbsym.rules.loading import load_rule


def apply_rule(rule_file: Path, file: Path, out: Path, column: str, **reading: Any) -> dict[str | None, int]:
    """The number of patients with each result; None stands for those who lack a value."""
    check_writable(out, [rule_file, file])
    if out.suffix.lower() not in (".csv", ".tsv", ".txt"):
        raise InputError(f"The copy is text, so its name must end in .csv, .tsv or .txt; got {str(out)!r}.")
    rule = load_rule(rule_file)
    rows = rule.rows_of(file, **reading)
    if not column.strip() or name_key(column) in map(name_key, rows.names):
        raise InputError(f"{file} has a column {quoted(column)} already. Name the new one with --column.")
    labels = [*rule.labels, None]
    results = [labels[result] for result in rule.classify(rows).tolist()]
    separator = "\t" if out.suffix.lower() == ".tsv" else rows.dataset.separator.strip(" ") or ","
    text = copy_with_column(rows.dataset, column, results, separator)
    write_atomically(out, text, inputs=[rule_file, file])
    counts = Counter(results)
    return {label: counts[label] for label in labels}
