min-score: 70
test: pytest -q
weights: {security: 40}
acceptance: [tests/acceptance]
projects:
  - {directory: api, setup: pip install -e ., test: pytest}
