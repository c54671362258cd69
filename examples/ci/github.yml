# Written by argate init --ci github. Check the lines marked "yours".
name: argate

on:
  pull_request:
  merge_group:
  push:
    branches: ["main"] # yours: the default branch
  workflow_dispatch:

permissions: {}

# Runs on the default branch take turns, so each is compared with the one before.
# In a pull request, an older run cannot overwrite a newer run's comment.
concurrency:
  group: argate-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  # Make this job a required check. It reads the history, and cannot push.
  pull-request:
    name: argate
    if: github.event_name == 'pull_request' || github.event_name == 'merge_group'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write
    steps: &steps
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # yours: add steps that install what the spec's target needs
      - uses: argate/argate/.github/actions/argate@main # yours: where you keep argate
        with:
          command: test
          spec: "argate.yaml"
          history: ".argate/history"
          history-store: git
          judge-cache: ".argate/judge-cache"
        # env: # yours: the keys that the target and the judge need
        #   OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

  # The same steps also record the run here, and push it to the branch argate-history.
  default-branch:
    name: argate (record)
    if: github.event_name != 'pull_request' && github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
    steps: *steps
