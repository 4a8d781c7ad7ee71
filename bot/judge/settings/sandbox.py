"""Settings for containing a run."""

from dataclasses import dataclass

from judge.settings.values import boolean, choice, option, text, words


@dataclass(frozen=True, kw_only=True)
class SandboxSettings:
    sandbox: str = option("auto", choice("auto", "container", "bubblewrap", "process"), "Where candidates run.")
    image: str = option("", text, "Container image for set-up and tests; by default the language's.")
    test_network: bool = option(False, boolean, "Let the tests reach the network.")
    container_network: str = option("bridge", text, "The Docker network of a container that may reach the network.")
    env: tuple[str, ...] = option((), words, "Names of variables to pass in. Every candidate can read them.")
