import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support import SHARED

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile(
    "quick", max_examples=40, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the project."""
    if not SHARED.is_dir():
        pytest.skip("the public data in ../shared is absent")
    return SHARED


@pytest.fixture(autouse=True)
def private_user_folders(tmp_path_factory, monkeypatch):
    """Keep caches, settings and recovery files out of the user's own folders."""
    monkeypatch.setenv("BARCODEGUI_HOME", str(tmp_path_factory.mktemp("home")))
