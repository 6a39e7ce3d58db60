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
          go-version: stable # or any from 1.23 on; go.mod may name an older one
      # In another repository: OWNER/petri/.github/actions/petri@COMMIT
      - uses: ./.github/actions/petri
        with:
          args: --gate time,allocs
          comment: true
