{id: refund, input: "When do I get my money back?", expected_all: 5 days}
