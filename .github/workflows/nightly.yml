name: Nightly performance

# No pull request starts this: its code would run on the self-hosted runner.
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Take this job's run as its new baseline
        type: choice
        options: [none, gpu, cpu, criterion]
        default: none

permissions:
  contents: read

# Two runs at once would disturb each other's timings and fork the history.
concurrency:
  group: nightly-performance
  cancel-in-progress: false

jobs:
  gpu:
    # Without such a runner the job would wait for a day and then fail.
    if: vars.HAS_GPU_RUNNER == 'true'
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/gate
        with:
          name: gpu
          suite: suites/regression.toml
          backend: cuda
          history: ${{ runner.tool_cache }}/bench-suite-history/${{ github.repository }}/gpu
          accept: ${{ inputs.accept == 'gpu' }}

  # Hosted runners are shared, and their processor model changes from night to night.
  cpu:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/gate
        with:
          name: cpu
          suite: suites/regression.toml
          backend: cpu
          threshold: 10%
          undecided: warn
          accept: ${{ inputs.accept == 'cpu' }}

  criterion:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Run the benchmarks, a process for each round
        id: bench
        shell: bash
        run: |
          for round in 1 2 3 4 5; do
            CRITERION_HOME="$RUNNER_TEMP/criterion/$round" cargo bench --workspace --locked
          done
          echo "processor=$(sed -n 's/^model name[^:]*: //p;T;q' /proc/cpuinfo)" >> "$GITHUB_OUTPUT"
      - uses: ./.github/actions/gate
        with:
          name: criterion
          results: ${{ runner.temp }}/criterion
          device: ${{ steps.bench.outputs.processor }}
          threshold: 10%
          undecided: warn
          accept: ${{ inputs.accept == 'criterion' }}
