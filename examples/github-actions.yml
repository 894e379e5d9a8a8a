# Copy to .github/workflows/effects.yml, and fill in where you get fizgig from and a commit of it. Pinning keeps the
# pixels the same from run to run.
name: effects

on: [push, pull_request]

permissions:
  contents: read

env:
  FIZGIG_GIT: https://example.com/fizgig.git
  FIZGIG_REV: 0123abc

jobs:
  fizgig:
    runs-on: ubuntu-24.04
    steps:
      - id: cache
        uses: actions/cache@v5
        with:
          path: tools
          key: fizgig-ubuntu-24.04-${{ env.FIZGIG_REV }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$FIZGIG_GIT" --rev "$FIZGIG_REV" --root tools fizgig
      - uses: actions/upload-artifact@v6
        with:
          name: fizgig
          path: tools/bin/fizgig
          retention-days: 1

  goldens:
    needs: fizgig
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          name: fizgig
          path: ${{ runner.temp }}/tools
      - run: chmod +x "$RUNNER_TEMP/tools/fizgig" && echo "$RUNNER_TEMP/tools" >> "$GITHUB_PATH"
      - run: fizgig test effects/ --shard ${{ matrix.shard }}/${{ strategy.job-total }} --report report --junit report/junit.xml
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: effects-report-${{ matrix.shard }}
          path: report
