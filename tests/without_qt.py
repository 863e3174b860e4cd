"""On a Linux that lacks Qt's system libraries, the tests that need Qt skip and name the packages to install."""

import sys

import pytest

from barcodegui.cli.display import require_libraries
from barcodegui.core.errors import BarcodeError


class WithoutQt:
    def __init__(self, reason):
        self.reason = reason

    def find_spec(self, name, *_):
        if name == "PySide6":
            pytest.skip(self.reason, allow_module_level=True)

    @pytest.fixture(scope="session")
    def qapp(self):
        pytest.skip(self.reason)

    @pytest.fixture
    def qtbot(self, qapp):
        pass

    def pytest_terminal_summary(self, terminalreporter):
        terminalreporter.line(f"The tests that draw were skipped. {self.reason}", yellow=True)


def pytest_addoption(pluginmanager):
    """The only hook that comes before pytest-qt imports Qt."""
    try:
        require_libraries()
    except BarcodeError as error:
        stand_in = WithoutQt(str(error))
        pluginmanager.set_blocked("pytest-qt")
        pluginmanager.register(stand_in)
        sys.meta_path.insert(0, stand_in)
