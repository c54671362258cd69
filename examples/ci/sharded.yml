# Copy to .github/workflows/argate.yml, and check the lines marked "yours".
name: argate

on:
  pull_request:
  merge_group:
  push:
    branches: [main] # yours: the default branch

permissions:
  contents: read

# Runs on the default branch take turns, so each is compared with the one before.
concurrency:
  group: argate-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: argate/argate/.github/actions/argate@main # yours: where you keep argate
        with:
          command: install
      # Each shard has its own cap, so four of them may spend $8.
      - run: argate run --shard "$SHARD/$SHARDS" --output "shard-$SHARD.jsonl" --max-cost 2
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # yours
          ARGATE_SEAL_KEY: ${{ secrets.ARGATE_SEAL_KEY }} # yours: any long random text
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.jsonl
          overwrite: true

  # Make this job a required check. It reads the history, and cannot push.
  gate:
    needs: run
    # GitHub counts a skipped job as a passed check, so a failed shard must fail this one.
    if: ${{ !cancelled() && github.event_name != 'push' }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write
    steps: &steps
      - if: ${{ needs.run.result != 'success' }}
        run: echo "::error::A shard did not finish." && exit 2
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
      # This starts from the shards' answers, and reruns the cases that are in doubt.
      - uses: argate/argate/.github/actions/argate@main # yours
        with:
          command: test
          results: shard-*.jsonl
          history-store: git
          judge-cache: .argate/judge-cache
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # yours
          ARGATE_SEAL_KEY: ${{ secrets.ARGATE_SEAL_KEY }} # yours: any long random text

  # The same steps also record the run here, and push it to the branch argate-history.
  record:
    needs: run
    if: ${{ !cancelled() && github.event_name == 'push' }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
    steps: *steps
