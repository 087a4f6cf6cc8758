name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20]
        include:
          - { os: ubuntu-latest, node: 22 }
          - { os: ubuntu-latest, node: 24 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - name: Check, test and prove the installs
        if: runner.os == 'Linux'
        run: bash .ci/run ${{ matrix.node }}
      - name: Test
        if: runner.os != 'Linux'
        run: npm test

  workflows:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: docker://rhysd/actionlint:1.7.7

  # Opens a pull request with the new versions while changesets are waiting, and publishes once it is merged.
  release:
    if: github.event_name == 'push'
    needs: [test, workflows]
    runs-on: ubuntu-latest
    concurrency: release
    permissions:
      contents: write
      pull-requests: write
    outputs:
      published: ${{ steps.changesets.outputs.published }}
      version: ${{ steps.version.outputs.version }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm run build
      - id: version
        run: echo "version=$(jq -r .version apps/dropdeck/package.json)" >> "$GITHUB_OUTPUT"
      - id: changesets
        uses: changesets/action@v1
        with:
          version: npm run changeset -- version
          publish: npm run release
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}

  binaries:
    if: needs.release.outputs.published == 'true'
    needs: release
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm run binaries
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: release/binaries

  attach:
    needs: [release, binaries]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
      - name: Attach each command's executables to its release
        run: |
          cat ./*/CHECKSUMS.txt > CHECKSUMS.txt
          for name in dropdeck downloadpilot; do
            gh release upload "$name@$VERSION" ./*/"$name"-* CHECKSUMS.txt ubuntu-latest/LICENSES.txt
          done
        env:
          GH_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          GH_REPO: ${{ github.repository }}
          VERSION: ${{ needs.release.outputs.version }}
