import importlib
import os
import pkgutil
import re
import threading
from dataclasses import dataclass

import numpy as np
import pytest

from barcodegui.core import cache
from barcodegui.core.atomic import replacing
from barcodegui.core.background import Background
from barcodegui.core.errors import BarcodeError, Cancelled, InputError
from barcodegui.core.folders import user_folder
from barcodegui.core.job import Job
from barcodegui.core.parameters import Settings, parameter
from barcodegui.core.patterns import lazy_pattern


@dataclass(frozen=True)
class Example(Settings):
    count: int = parameter(2, "Count", "", low=1, high=9)
    model: str = parameter("K2P", "Model", "", choices=("K2P", "p"))
    exact: bool = parameter(False, "Exact", "")


def test_settings_take_text_and_say_what_is_allowed():
    assert Example.from_values({"count": "3", "model": "k2p", "exact": "Yes"}) == Example(3, "K2P", True)
    for values, message in [
        ({"count": "2.5"}, "whole number from 1 to 9"),
        ({"count": "nan"}, "whole number"),
        ({"model": "x"}, "one of K2P, p"),
        ({"exact": "maybe"}, "yes or no"),
        ({"colour": 1}, "count, model, exact"),
    ]:
        with pytest.raises(InputError, match=message):
            Example.from_values(values)


def test_a_job_keeps_order_nests_progress_and_stops():
    seen = []
    job = Job(threads=2, progress=lambda fraction, _: seen.append(fraction))
    assert job.part(0.5, 1).map(lambda x: x * x, range(4)) == [0, 1, 4, 9]
    assert seen == [0.5, 0.625, 0.75, 0.875, 1]
    started = []
    with pytest.raises(Cancelled):
        job.map(lambda x: (started.append(x), job.inner().cancel()), range(1000))
    assert len(started) < 10


def test_a_failed_write_leaves_the_old_file_and_no_scratch(tmp_path):
    path = tmp_path / "out.tsv"
    path.write_text("old")
    with pytest.raises(BarcodeError, match="No space"), replacing(path) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_the_cache_is_bounded_and_survives_damage(monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 5_000_000)
    for number in range(3):
        cache.store(cache.key(number), {"values": np.full(2_000_000, number, np.uint8)})
        os.utime(user_folder("cache") / f"{cache.key(number)}.npz", (number, number))
    assert cache.load(cache.key(0)) is None
    assert cache.load(cache.key(2))["values"][0] == 2
    (user_folder("cache") / f"{cache.key(2)}.npz").write_bytes(b"PK\x03\x04 cut short")
    assert cache.load(cache.key(2)) is None


def test_a_large_array_is_mapped_and_a_cut_one_is_a_miss(monkeypatch):
    monkeypatch.setattr(cache, "MAPPED_FROM", 1000)
    cache.store("entry", {"large": np.arange(500), "small": np.arange(5)})
    assert {name: array.sum() for name, array in cache.load("entry").items()} == {"large": 124_750, "small": 10}
    os.truncate(user_folder("cache") / "entry.large.npy", 2000)
    assert cache.load("entry") is None


def test_every_lazy_pattern_of_the_readers_compiles():
    packages = [importlib.import_module(f"barcodegui.{name}") for name in ("io", "taxonomy")]
    names = [found.name for one in packages for found in pkgutil.walk_packages(one.__path__, f"{one.__name__}.")]
    values = [value for name in names for value in vars(importlib.import_module(name)).values()]
    patterns = [value for value in values if type(value) is type(lazy_pattern(""))]
    assert len(patterns) > 100 and all(pattern.groups >= 0 for pattern in patterns)
    assert lazy_pattern("a+", re.IGNORECASE).sub("-", "bAab") == "b-b"


def test_what_is_stored_behind_the_work_is_there_when_the_work_ends():
    with cache.writing_behind():
        cache.store(name := cache.key("behind"), {"numbers": np.arange(100_000)})
    assert cache.load(name)["numbers"][-1] == 99_999


@pytest.mark.parametrize("threads", [1, 2])
def test_a_task_in_the_background_gives_its_result_or_its_failure(threads):
    job = Job(seed=7, threads=threads)
    with Background(job) as background:
        seed, failing = background.start(lambda step: step.seed), background.start(lambda step: 1 / 0)
        assert seed(job) == 7
        with pytest.raises(ZeroDivisionError):
            failing(job)


def test_a_job_on_one_thread_starts_no_other_for_the_background():
    with Background(job := Job(threads=1)) as background:
        assert background.start(lambda step: threading.current_thread())(job) is threading.current_thread()


def test_a_task_in_the_background_is_stopped_with_its_job():
    def endless(step):
        while True:
            step.check()

    with pytest.raises(Cancelled), Background(job := Job(threads=2)) as background:
        finish = background.start(endless)
        job.cancel()
        finish(job)
