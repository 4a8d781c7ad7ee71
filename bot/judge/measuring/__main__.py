"""Measures the issue's example alone, where there are no tests to run."""

from .main import measure

if __name__ == "__main__":
    measure([], lambda tests, after: None)
