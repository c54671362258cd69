# From this folder, with no key and no network. docs/reference/replay.md walks through it.
#   python3 provider.py argate test --record-history .argate/history
#   python3 provider.py argate test --baseline .argate/history
target:
  command: python3 app.py
  replay: true

prices:
  stand-in: {input_per_million: 3, output_per_million: 15}

cases:
  - {id: refund-time, input: "How long does a refund take?", expected_all: 5 days}
  - {id: refund-late, input: "Where is my refund?", expected_all: 5 days}
  - {id: shipping-cost, input: "What does shipping cost?", expected_all: "4.95"}
  - {id: shipping-free, input: "Is shipping free?", expected_all: "4.95"}
  - {id: warranty-length, input: "How long is the warranty?", expected_all: 2 years}
  - {id: warranty-over, input: "Has my warranty ended?", expected_all: 2 years}
  - {id: invoice-where, input: "Where is my invoice?", expected_all: email}
  - {id: invoice-paper, input: "Do I get a paper invoice?", expected_all: email}
  - {id: password-lost, input: "I lost my password.", expected_all: Settings}
  - {id: password-change, input: "How do I change my password?", expected_all: Settings}
