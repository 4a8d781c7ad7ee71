"""Facts from the project's own checks on GitHub."""

from judge.policy.rules import Catalogue

FACTS: Catalogue = {}
