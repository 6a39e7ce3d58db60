name: benchmarks
on: pull_request
permissions:
  contents: read
  pull-requests: write # only for the comment
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      # In another repository: OWNER/petri/.github/actions/petri@COMMIT
      - uses: ./.github/actions/petri
        with:
          args: --gate time,allocs
          comment: true
