global: {minimum_pass_rate: 0.5, max_avg_cost_regression_pct: 0.2}
scores:
  tone: {allowed_drop: 0.1}
target:
  command: sh bot.sh
  replay: {depends_on: [bot.sh, bad.txt], max_age: 20000d}
cases:
  - {id: refund, input: Tell me about refunds., expected_all: [good]}
  - {id: window, input: Tell me about the window., expected_all: [good]}
  - {id: gift, input: Tell me about gifts., expected_all: [good]}
  - {id: hours, input: Tell me about hours., expected_all: [good]}
  - {id: stock, input: Tell me about stock., expected_all: [good]}
  - {id: greeting, input: Hello., expected_all: [good], forbidden: [apologies]}
metrics:
  values: {rows: .rows}
  regression:
    rows: {worse: lower, warn: 0.1, fail: 0.2}
