def is_short(result):
    return len(result["response"]) < 200
