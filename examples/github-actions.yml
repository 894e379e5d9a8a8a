# Copy to .github/workflows/effects.yml, and set the repository variable FIZGIG_GIT to where you get fizgig from
# and FIZGIG_REV to a commit of it. Pinning keeps the pixels the same from run to run.
name: effects

on: [push, pull_request]

permissions:
  contents: read

jobs:
  goldens:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      FIZGIG_GIT: ${{ vars.FIZGIG_GIT }}
      FIZGIG_REV: ${{ vars.FIZGIG_REV }}
    steps:
      - uses: actions/checkout@v4
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/fizgig
          key: fizgig-${{ runner.os }}-${{ vars.FIZGIG_REV }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$FIZGIG_GIT" --rev "$FIZGIG_REV" fizgig
      - run: fizgig test effects/ --shard ${{ matrix.shard }}/${{ strategy.job-total }} --report report --junit report/junit.xml
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: effects-report-${{ matrix.shard }}
          path: report
