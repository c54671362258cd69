target:
  command: python3 app.py
  replay: {max_age: 20000d}
cases:
  - {id: refund, input: "How long does a refund take?", expected_all: 5 days}
  - {id: shipping, input: "What does shipping cost?", expected_all: "4.95"}
