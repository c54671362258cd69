name: Review

# The review reads the title and the body, so it runs again when they are edited.
# It is apart from CI because a job that an edit skipped would count as passed.
on:
  pull_request:
    types: [opened, synchronize, reopened, edited]
  merge_group:

permissions:
  contents: read
  pull-requests: read # For the waivers in comments.

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      # The base's argate judges, so that a change cannot loosen the rules either.
      - name: Review the change
        env:
          GITHUB_TOKEN: ${{ github.token }}
          BASE: ${{ github.event.merge_group.base_sha || format('origin/{0}', github.base_ref) }}
          TITLE: ${{ github.event.pull_request.title }}
          BODY: ${{ github.event.pull_request.body }}
        run: |
          git worktree add --quiet --detach "$RUNNER_TEMP/base" "$BASE"
          go install -C "$RUNNER_TEMP/base" ./cmd/argate
          printf '%s' "$BODY" > "$RUNNER_TEMP/body.md"
          argate review --base "$BASE" --title "$TITLE" --body-file "$RUNNER_TEMP/body.md" --waivers --github --format table
