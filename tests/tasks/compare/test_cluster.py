import socket
import sys

import pytest

from lexchain.runtime import scheduler


def test_a_cluster_gives_the_same_table_though_a_worker_is_killed(workers, compared, tickets, probes, monkeypatch):
    monkeypatch.chdir(tickets.parent)  # The workers stay where they were, so they cannot see this file.
    tickets.with_name("stop.txt").write_text("the my to")
    grid = ("--tokenizer=spaces", "--stopwords=none,stop.txt", "--representation=bow,wvtf", "--sizes=60")
    command = (tickets, "--plugin=probes.py", *grid, "--classifier=nb,centroid(at=15, how=kill)")
    remote = compared(*command, "--scheduler", workers.scheduler_address)
    fits, tokenized = probes.calls("fit"), probes.calls("tokenize")
    assert len(fits) > 40 and fits[14] not in fits[15:], "the worker of the fifteenth fit died"
    assert sorted(tokenized) == sorted(set(fits)) and len(tokenized) >= 2, "one copy of the data on each worker"
    assert not remote["failures"] and remote == compared(*command)
    assert not any(name.startswith("lexchain") for name in workers.scheduler.worker_plugins), "texts left behind"


def test_a_promise_for_several_balanced_codes_is_the_same_on_a_cluster(workers, compared, example, write_csv):
    codes = [label + "|long" * (len(text) > 50) for text, label in zip(*example, strict=True)]
    command = (write_csv("codes.csv", text=example[0], label=codes), "--split=|", "--balance", "--folds=2")
    command += ("--max-error=0.5", "--reliability=margin", "--metric=accepted_share")
    assert compared(*command, "--scheduler", workers.scheduler_address) == compared(*command)


def test_only_the_chain_that_crashes_workers_is_blamed(workers, compared, tickets, probes):
    grid = ("--plugin", probes.path, "--folds=2", "--classifier=nb,centroid(at=-1, how=kill)")
    summary = compared(tickets, *grid, "--scheduler", workers.scheduler_address)
    assert [record["chain"]["classifier"] for record in summary["results"]] == ["nb"]
    assert [failure["error"] for failure in summary["failures"]] == ["It crashed every worker that ran it."]


def test_no_scheduler_at_the_address(cli, tickets, monkeypatch):
    pytest.importorskip("distributed", reason="needs the extra `dask`")
    monkeypatch.setattr(scheduler, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = cli("compare", tickets, "--scheduler", f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert result.code == 2 and "Cannot reach a Dask scheduler" in result.err


def test_without_the_extra_the_install_command_is_given(cli, tickets, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = cli("compare", tickets, "--scheduler", "unused")
    assert result.code == 2 and 'pip install ".[dask]"' in result.err
