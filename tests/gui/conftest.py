import pytest

from barcodegui.core.job import Job
from barcodegui.project.workflow import example_project
from tests.gui.driver import Driver


@pytest.fixture
def user(qtbot, private_user_folders):
    """Someone at an empty main window. An unexpected error in a slot or a worker fails the test."""
    driver = Driver()
    yield driver
    driver.quit()


@pytest.fixture(scope="session")
def assigned_example():
    """The example's first plate, without its sheet."""
    return example_project(Job())


@pytest.fixture
def reviewer(user, assigned_example):
    """The same with the example open and assigned."""
    user.adopt(assigned_example)
    return user
