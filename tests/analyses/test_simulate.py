import json
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from scipy import stats

import nbsym
from nbsym.analyses import execution

NORMAL = ["normal(0, 1)", "normal(1, 1)"]
STUDY = {"distributions": NORMAL, "sizes": 25, "n_studies": 300, "n_resamples": 40}


def test_the_truth_is_exact_and_the_errors_are_those_of_theory():
    study = nbsym.simulate(NORMAL, 200, methods="normal", quantities="youden", n_studies=300, n_resamples=0)
    youden, cut = study.rows
    assert (youden["optimum"], cut["optimum"]) == pytest.approx((2 * stats.norm.cdf(0.5) - 1, 0.5))
    # The index is 2 Phi(gap / 2) - 1, and the standardised gap has variance 2/n + gap^2/(4n).
    assert youden["rmse"] == pytest.approx(
        stats.norm.pdf(0.5) * np.sqrt(2.25 / 200), abs=3 * youden["rmse_mcse"]
    )
    assert youden["bias_mcse"] == pytest.approx(youden["rmse"] / np.sqrt(300), rel=0.05)


def test_every_combination_is_run_and_exported(cli, tmp_path):
    run = cli(
        *(
            "simulate",
            "--distribution",
            "gamma(2,1)",
            "--distribution",
            "lognormal(1.2,0.5)",
            "--sizes",
            "20",
        ),
        *(
            "--sizes",
            "30,15",
            "--prevalence",
            "0.2",
            "--prevalence",
            "0.5,0.5",
            "--method",
            "empirical,kernel",
        ),
        *("--studies", 5, "--resamples", 10, "--json", "--tables", tmp_path, "--figures", tmp_path),
    )
    rows = json.loads(run.stdout)["rows"]
    assert len({(str(row["sizes"]), str(row["prevalence"]), row["method"]) for row in rows}) == 8
    assert {"performance.tex", "all.csv", "bias.svg", "coverage.svg"} <= {
        path.name for path in tmp_path.iterdir()
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"distributions": ["normal(0, 1)", "normal(1)"]}, r"normal\(mean, sd\)"),
        ({"distributions": ["normal(0, 1)", "normal(1, -1)"]}, "valid parameters"),
        ({"distributions": ["normal(0, 1)", "__import__('os')"]}, "must be one of"),
        ({"sizes": [10, 10, 10]}, "each of the 2 stages"),
        ({"quantities": ["rnb"]}, "not in the catalogue"),
        ({"workers": 2, "scheduler": "tcp://127.0.0.1:1"}, "Leave out workers"),
    ],
)
def test_a_bad_design_is_refused(options, message):
    with pytest.raises(nbsym.InputError, match=message):
        nbsym.simulate(**STUDY | options)


@pytest.fixture(scope="module")
def local():
    return nbsym.simulate(**STUDY, workers=1).to_dict()


def test_processes_give_the_same_numbers(local, monkeypatch):
    monkeypatch.setattr(execution, "PROCESSES_PAY_FROM", 0)
    assert nbsym.simulate(**STUDY, workers=2).to_dict() == local


@pytest.fixture(scope="module")
def cluster():
    from distributed import LocalCluster

    with LocalCluster(
        host="127.0.0.1",
        n_workers=2,
        threads_per_worker=1,
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as started:
        yield started


def test_a_cluster_screens_as_the_local_cores_do(cluster):
    rng = np.random.default_rng(0)
    data = {"stage": np.arange(90) % 3} | {f"g{at}": rng.normal(size=90) for at in range(120)}
    remote = nbsym.evaluate(data, "stage", n_resamples=30, scheduler=cluster.scheduler_address)
    assert remote.to_dict() == nbsym.evaluate(data, "stage", n_resamples=30).to_dict()


def test_a_cluster_gives_the_same_numbers_when_a_worker_is_killed(local, cluster):
    killed = []

    def kill_a_busy_worker():
        deadline = time.monotonic() + 60
        while not killed and time.monotonic() < deadline:
            for nanny in cluster.workers.values():
                if cluster.scheduler.workers[nanny.worker_address].processing and not killed:
                    killed.append(nanny.pid)
                    os.kill(nanny.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            time.sleep(0.002)

    killer = threading.Thread(target=kill_a_busy_worker)
    killer.start()
    remote = nbsym.simulate(**STUDY, scheduler=cluster.scheduler_address).to_dict()
    killer.join()
    assert killed
    assert remote == local


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_long_run_shows_progress_and_stops_cleanly_on_ctrl_c():
    import pty

    terminal, child_end = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "nbsym",
        "simulate",
        "--sizes",
        "100",
        "--studies",
        "100000",
        "--workers",
        "2",
    ]
    command += [f"--distribution={text}" for text in NORMAL]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        command, stderr=child_end, stdout=subprocess.PIPE, env=environment, start_new_session=True
    ) as run:
        os.close(child_end)
        shown = b""
        while b"Studies" not in shown:
            shown += os.read(terminal, 4096)
        os.killpg(run.pid, signal.SIGINT)
        while b"Stopped." not in shown:
            shown += os.read(terminal, 4096)
        assert (run.wait(30), run.stdout.read()) == (130, b"")
    os.close(terminal)
    assert b"Traceback" not in shown


def test_one_criterion_may_be_named_as_in_evaluate():
    design = {"distributions": ["normal(0, 1)", "normal(1, 1)"], "sizes": 20, "r": 3, "n_studies": 4}
    one, listed = (
        nbsym.simulate(**design, **aim).rows for aim in ({"criterion": "youden"}, {"criteria": ["youden"]})
    )
    assert one[0]["criterion"] == "youden" and one[0]["bias"] == listed[0]["bias"]
    with pytest.raises(nbsym.InputError, match="not both"):
        nbsym.simulate(**design, criterion="youden", criteria="utility")
