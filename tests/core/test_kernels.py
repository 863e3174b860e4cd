import errno
import importlib.util
import os
import subprocess
import sys
from unittest.mock import Mock

import numba
import pytest

from barcodegui.core.alphabet import decode
from tests.cli.shell import python, shell, write_fasta
from tests.support import simulate

HEAD = "from barcodegui.core.kernels import kernel\n"


def test_a_kernel_is_compiled_again_when_one_that_it_imports_changes(tmp_path):
    (tmp_path / "outer.py").write_text(f"{HEAD}from inner import value\n@kernel\ndef twice(): return 2 * value()")
    for value in (1, 21):
        (tmp_path / "inner.py").write_text(f"{HEAD}@kernel\ndef value(): return {value}")
        script = "import outer; print(outer.twice())"
        assert int(subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path)) == 2 * value


def fresh_kernel(path):
    """The module's kernel as a new process would meet it."""
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.triple


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "kernels"))
    (path := tmp_path / "tripling.py").write_text(f"{HEAD}@kernel\ndef triple(x): return 3 * x")
    yield path
    sys.modules.pop(path.stem, None)


def zeroed(data):
    return data[: len(data) // 4] + bytes(200) + data[len(data) // 4 + 200 :]


@pytest.mark.parametrize(
    ("files", "damage"), [("*.nbi", lambda data: data[:30]), ("*.nbc", lambda _: b""), ("*.nbc", zeroed)]
)
def test_a_damaged_kernel_is_compiled_and_kept_again(source, files, damage):
    fresh_kernel(source)(1)
    (path,) = source.parent.rglob(files)
    path.write_bytes(damage(path.read_bytes()))
    for hits in (0, 1):
        triple = fresh_kernel(source)
        assert (triple(2), sum(triple.stats.cache_hits.values())) == (6, hits)


@pytest.mark.parametrize(
    ("step", "error"),
    [
        ("IndexDataCacheFile._open_for_write", OSError(errno.ENOSPC, "No space left on device")),
        ("_CacheLocator.ensure_cache_path", PermissionError()),
        ("IndexDataCacheFile.__init__", AttributeError("numba has changed")),
    ],
)
def test_a_kernel_runs_where_it_cannot_be_kept(source, monkeypatch, step, error):
    monkeypatch.setattr(f"numba.core.caching.{step}", Mock(side_effect=error))
    assert fresh_kernel(source)(2) == 6
    assert not list(source.parent.rglob("*.nbc"))


def test_assign_gives_the_same_calls_when_numba_is_turned_off(tmp_path):
    names, codes = simulate(species=3, specimens=4)
    entries = [(f"r{row}|{name}", decode(codes[row])) for row, name in enumerate(names)]
    library = write_fasta(tmp_path / "library.fasta", entries[1:8])
    samples = write_fasta(tmp_path / "samples.fasta", [entries[0], entries[8]])
    words = ("assign", "-r", library, "-q", samples)
    plain = python("-m", "barcodegui", *words, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert len(plain.rows) == 2 and plain.rows == shell(*words).rows


def test_sums_that_share_a_number_do_not_overflow_without_the_compiler():
    script = (
        "import numpy as np; from barcodegui.library.relatives import _Sites; "
        "codes = np.ones((2, 640), np.uint8); codes[1, :160] = 2; "
        "print(_Sites(codes, np.full((2, 640), 2.0)).table(codes[:1])[0, 1])"
    )
    output = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert float(output) == 0.25


def test_a_cached_kernel_is_loaded_without_the_compiler(source):
    script = "import sys, tripling; print(tripling.triple(2), 'numba.np.linalg' in sys.modules)"
    runs = [subprocess.check_output([sys.executable, "-c", script], cwd=source.parent, text=True) for _ in range(2)]
    assert [run.split() for run in runs] == [["6", "True"], ["6", "False"]]


def test_a_kernel_that_was_compiled_against_a_cached_one_runs_alone_and_without_numba_s_implementations(tmp_path):
    (tmp_path / "inner.py").write_text(f"{HEAD}import numpy as np\n@kernel\ndef count(n): return len(np.zeros(n))")
    (tmp_path / "outer.py").write_text(f"{HEAD}from inner import count\n@kernel\ndef twice(n): return 2 * count(n)")
    report = "sum(outer.count.stats.cache_hits.values()), 'numba.np.arrayobj' in sys.modules"
    scripts = [f"import sys, outer; print(outer.{name}(3), {report})" for name in ("count", "twice", "twice")]
    runs = [subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) for script in scripts]
    assert [run.split() for run in runs] == [["3", "0", "True"], ["6", "1", "True"], ["6", "0", "False"]]
