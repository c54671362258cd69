global:
  minimum_pass_rate: 0.5
  allowed_regression: 0.02
  confidence: 0.95
  max_avg_latency_regression_pct: 0.15
target: {command: sh bot.sh}
cases:
  - {id: refund, input: Tell me about refund., expected_all: [good]}
  - {id: shipping, input: Tell me about shipping., expected_all: [good]}
  - {id: window, input: Tell me about window., expected_all: [good]}
  - {id: gift, input: Tell me about gift., expected_all: [good]}
  - {id: hours, input: Tell me about hours., expected_all: [good]}
  - {id: stock, input: Tell me about stock., expected_all: [good]}
  - {id: sizes, input: Tell me about sizes., expected_all: [good]}
  - {id: invoice, input: Tell me about invoice., expected_all: [good]}
  - {id: coupon, input: Tell me about coupon., expected_all: [good]}
  - {id: account, input: Tell me about account., expected_all: [good]}
  - {id: tone, input: Tell me about tone., expected_all: [good]}
  - {id: slang, input: Tell me about slang., expected_all: [good]}
  - {id: jokes, input: Tell me about jokes., expected_all: [good]}
  - {id: greeting, input: Hello., expected_all: [good], forbidden: [apologies]}
  - id: talk
    turns:
      - Where is my order?
      - {input: Refund it., expected_all: [good]}
  - id: links
    input: Where can I read more?
    checks: [{command: "grep -q 'A good'", timeout: 10s}]
