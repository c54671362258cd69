def answer(question):
    # Call your model or agent here.
    return "A refund takes 5 days."
