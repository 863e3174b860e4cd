import subprocess
import sys

HEAD = "from barcodegui.core.kernels import kernel\n"


def test_a_kernel_is_compiled_again_when_one_that_it_imports_changes(tmp_path):
    (tmp_path / "outer.py").write_text(f"{HEAD}from inner import value\n@kernel\ndef twice(): return 2 * value()")
    for value in (1, 21):
        (tmp_path / "inner.py").write_text(f"{HEAD}@kernel\ndef value(): return {value}")
        script = "import outer; print(outer.twice())"
        assert int(subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path)) == 2 * value
