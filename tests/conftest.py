import pytest
from hypothesis import HealthCheck, settings

from tests.support.repos import Repo

pytest_plugins = ["tests.support.leaving_out"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")
