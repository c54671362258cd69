target: {python: app.py:answer}
cases:
  - id: refund
    input: When do I get my money back?
    expected_all: 5 days
    checks:
      - python: checks.py:is_short
