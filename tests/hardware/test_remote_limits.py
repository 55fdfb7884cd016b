"""A client's limits on a worker that is a process of its own, with its own environment."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import porting_kit as pk
from tests.hardware.clusters import compilers_memory_limit, hold, local_client, on_a_worker, shell, wait_until

pytestmark = pytest.mark.slow

# In MB, as the recorder is told them. The device has half of the memory.
PRINT_LIMITS = "echo $((PK_DEVICE_MEMORY >> 19)) $((PK_RECORD_LIMIT >> 20))"


@pytest.fixture(scope="module")
def client():
    own = {"PORTING_KIT_SYCL": "off", "PORTING_KIT_MEMORY_MB": "", "PORTING_KIT_OUTPUT_MB": "2"}
    with local_client(n_workers=1, threads_per_worker=2, env=own | {"PORTING_KIT_RECORD_MB": "5000"}) as started:
        yield started


@pytest.mark.parametrize(
    ("memory", "record", "expected"),
    [("", "", "4096 5000"), ("100", "200", "100 200"), ("9000", "9000", "9000 5000")],
    ids=["none", "stricter", "looser"],
)
def test_a_clients_limit_replaces_a_default_and_only_tightens_a_workers(client, monkeypatch, memory, record, expected):
    monkeypatch.setenv("PORTING_KIT_MEMORY_MB", memory)
    monkeypatch.setenv("PORTING_KIT_RECORD_MB", record)
    assert on_a_worker(client, shell, PRINT_LIMITS).stdout.strip() == expected


@pytest.mark.parametrize(("asked", "applied"), [("1", 1), ("3", 2), ("", 2)])
def test_a_run_is_stopped_at_the_stricter_limit_and_names_it(client, monkeypatch, asked, applied):
    monkeypatch.setenv("PORTING_KIT_OUTPUT_MB", asked)
    run = on_a_worker(client, shell, "yes")
    assert len(run.outcome.stdout) == applied << 20 and f"more than {applied} MB" in run.abnormal_end()


def test_compilers_get_the_clients_memory(client, monkeypatch):
    monkeypatch.setenv("PORTING_KIT_MEMORY_MB", "9000")
    assert on_a_worker(client, compilers_memory_limit) == 9000 << 20


def test_one_tasks_limits_do_not_reach_another(client, monkeypatch, tmp_path):
    monkeypatch.setenv("PORTING_KIT_MEMORY_MB", "100")
    with ThreadPoolExecutor() as pool:
        pool.submit(on_a_worker, client, hold, tmp_path)
        try:
            wait_until((tmp_path / "started").exists)
            monkeypatch.delenv("PORTING_KIT_MEMORY_MB")
            assert on_a_worker(client, shell, PRINT_LIMITS).stdout.split() == ["4096", "5000"]
        finally:
            (tmp_path / "go").touch()


def test_a_limit_that_is_no_number_is_refused(client, monkeypatch):
    monkeypatch.setenv("PORTING_KIT_OUTPUT_MB", "lots")
    with pytest.raises(pk.InputError, match="PORTING_KIT_OUTPUT_MB"):
        on_a_worker(client, shell, "true")
