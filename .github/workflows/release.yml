name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    # An older system, so that the program runs against the C library of most clusters.
    runs-on: ubuntu-22.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo build --release --locked
      - name: Try the program outside the checkout
        working-directory: ${{ runner.temp }}
        run: |
          program="$GITHUB_WORKSPACE/target/release/bench-suite"
          "$program" init
          "$program" run suites/quick.toml
          "$program" report
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          archive=bench-suite-x86_64-linux.tar.gz
          tar -czf "$archive" LICENSE-* README.md docs -C target/release bench-suite
          sha256sum "$archive" > "$archive.sha256"
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md "$archive" "$archive.sha256"
