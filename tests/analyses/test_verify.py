import json

from nbsym import reference
from nbsym.algebra.catalogue import CATALOGUE


def test_everything_is_proved_and_agrees(cli):
    run = cli("verify", "--json")
    result = json.loads(run.stdout)
    assert (run.exit_code, result["failures"]) == (0, [])
    assert result["kernels"].keys() == CATALOGUE.keys()
    assert len(result["steps"]) > len(CATALOGUE)


def test_a_disagreement_fails_the_command_and_is_named(cli, monkeypatch):
    honest = reference.quantities

    def swapped(*arguments, **options):
        values = honest(*arguments, **options)
        return values | {"gnlr": values["gnlr_stage1"]}

    monkeypatch.setattr(reference, "quantities", swapped)
    run = cli("verify")
    assert (run.exit_code, "FAILED: gnlr." in run.stdout) == (1, True)
