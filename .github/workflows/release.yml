name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - run: .ci/run

  # A job of its own, so that the tests never run beside a token that can write.
  draft:
    needs: check
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # The release notes list the commits since the last tag.
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: stable # go.mod names the oldest Go; a release gets the latest fixes.
          cache: false
      # This builds all six platforms, of which .ci/run builds one besides its own.
      - uses: goreleaser/goreleaser-action@v7
        with:
          version: "~> v2"
          args: release --config .github/goreleaser.yml --clean
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
