# An intended change. It applies until the history has taken the new level,
# and excuses nothing after that. The file may then be deleted.
id: 2027-01-02-hseqwvt7
reason: The window is now two weeks
cases:
  - gift
  - window
