import pytest

from judge.errors import InputError
from judge.sandbox import open_sandbox
from judge.settings import Settings, apply
from judge.settings.sandbox import GIBIBYTE, SandboxSettings, Service


def read(name, value):
    return getattr(apply(Settings(), {name: value}, "the test"), name)


@pytest.mark.parametrize(
    "name", ["GITHUB_TOKEN", "GH_TOKEN", "github_token", "INPUT_TOKEN", "ACTIONS_RUNTIME_TOKEN", "JUDGE_LLM_KEY"]
)
def test_the_judges_own_secrets_are_never_passed(name):
    with pytest.raises(InputError, match="secret of the judge's own"):
        read("env", f"CI, {name}")
    with pytest.raises(InputError, match="secret of the judge's own"):
        open_sandbox(SandboxSettings(sandbox="process", env=(name,)), trusted=True)


def test_a_value_typed_in_place_of_a_name_is_not_repeated():
    with pytest.raises(InputError, match="names alone") as refusal:
        read("env", "PASSWORD=hunter2")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("typed", ["A, B", "A B", "A\r\nB\r\n", ["A", "B", "A"]])
def test_names_as_people_type_them(typed):
    assert read("env", typed) == ("A", "B")


@pytest.mark.parametrize("typed", ["2 GB", "2g", "2GiB", "2048 mb", " 2.0G "])
def test_sizes_as_people_type_them(typed):
    assert read("max_memory", typed) == 2 * GIBIBYTE


@pytest.mark.parametrize("typed", ["4096", "1 MB", "lots", "-1 GB"])
def test_a_size_needs_a_unit_and_a_sensible_value(typed):
    with pytest.raises(InputError, match="is not a size"):
        read("max_disk", typed)


@pytest.mark.parametrize(
    "typed",
    [
        {"cache": {"image": "redis:8", "env": {"A": "1"}, "port": "6379"}},
        [{"Image": "redis:8", "env": "A=1", "port": "6379"}],
        "cache:\r\n  image: redis:8\r\n  env:\r\n    A: 1\r\n  port: 6379\r\n",
    ],
)
def test_services_as_people_type_them(typed):
    assert read("services", typed) == (Service(image="redis:8", env=(("A", "1"),), port=6379),)


@pytest.mark.parametrize("typed", ["redis:8, memcached", "redis:8\nmemcached\n", ["redis:8", "memcached"]])
def test_a_service_may_be_just_an_image(typed):
    assert read("services", typed) == (Service(image="redis:8"), Service(image="memcached"))


@pytest.mark.parametrize(
    ("typed", "message"),
    [("db:\n  port: 1", "needs an `image`"), ("db:\n  imag: x", "Did you mean `image`"), ("db: [", "not valid YAML")],
)
def test_a_bad_service_is_explained(typed, message):
    with pytest.raises(InputError, match=message):
        read("services", typed)
