# yaml-language-server: $schema=.argate/schema.json
# Your own runner makes the calls and says which tests passed. argate compares that with
# earlier runs, and has the runner repeat only the tests that are in doubt.
target:
  type: %s
  command: %q # yours: the command that you usually run

# global:
#   minimum_pass_rate: 0.8 # lower it if the suite has many tests that are known to fail
