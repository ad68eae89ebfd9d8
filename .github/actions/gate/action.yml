name: bench-suite regression gate
description: Measure, compare with the earlier runs, report, and fail on a regression.

inputs:
  name:
    description: Names this job's history and artifact. Letters, digits, - and _.
    required: true
  suite:
    description: The suite to run. Give this or `results`.
    default: ""
  backend:
    description: The back ends to run, separated by commas. A missing one fails the job.
    default: ""
  results:
    description: A file or folder that `bench-suite import` reads, in place of a suite.
    default: ""
  device:
    description: The device behind `results`, where the files do not name it.
    default: ""
  history:
    description: A lasting folder on the runner for the history. By default the Actions cache keeps it.
    default: ""
  record:
    description: Whether this run joins the history. By default, runs of the default branch do.
    default: ${{ github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch }}
  accept:
    description: Take this run as the new baseline, whatever the verdict.
    default: "false"
  threshold:
    description: The smallest slowdown that counts, for experiments that set none.
    default: 2%
  undecided:
    description: What to do if no test is possible, as on a new device. `fail` or `warn`.
    default: fail
  program:
    description: The path of bench-suite. By default the action builds its own version with cargo.
    default: ""

outputs:
  status:
    description: The exit status of `bench-suite compare`.
    value: ${{ steps.gate.outputs.status }}
  report:
    description: The folder with the run, its HTML pages, comparison.json and junit.xml.
    value: ${{ steps.prepare.outputs.work }}/report

# Inputs reach the shell only as environment variables, never as part of a script.
runs:
  using: composite
  steps:
    - name: Prepare
      id: prepare
      shell: bash
      env:
        NAME: ${{ inputs.name }}
        PROGRAM: ${{ inputs.program }}
      run: |
        if [[ ! "$NAME" =~ ^[A-Za-z0-9_-]+$ ]]; then
          echo "::error::The input 'name' takes letters, digits, - and _."
          exit 2
        fi
        work=".bench-suite/$NAME"
        rm -rf "$work"
        mkdir -p "$work/report"
        if [[ -z "$PROGRAM" ]]; then
          build="$RUNNER_TOOL_CACHE/bench-suite"
          cargo build --release --locked --target-dir "$build" \
            --manifest-path "$GITHUB_ACTION_PATH/../../../Cargo.toml"
          PROGRAM="$build/release/bench-suite"
        fi
        ln -s "$(realpath "$(command -v "$PROGRAM")")" "$work/bench-suite"
        echo "work=$work" >> "$GITHUB_OUTPUT"

    # A cache cannot change, so each run saves a new one and restores the latest.
    - name: Restore the history
      if: inputs.history == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.prepare.outputs.work }}/history
        key: bench-suite.${{ inputs.name }}.${{ github.run_id }}.${{ github.run_attempt }}
        restore-keys: bench-suite.${{ inputs.name }}.

    - name: Measure
      id: measure
      shell: bash
      env:
        WORK: ${{ steps.prepare.outputs.work }}
        SUITE: ${{ inputs.suite }}
        BACKEND: ${{ inputs.backend }}
        RESULTS: ${{ inputs.results }}
        DEVICE: ${{ inputs.device }}
      run: |
        status=0
        if [[ -n "$SUITE" && -z "$RESULTS" ]]; then
          "$WORK/bench-suite" run --out "$WORK/report/run" ${BACKEND:+"--backend=$BACKEND"} \
            -- "$SUITE" || status=$?
        elif [[ -n "$RESULTS" && -z "$SUITE" ]]; then
          "$WORK/bench-suite" import --out "$WORK/report/run" --commit "$GITHUB_SHA" \
            ${DEVICE:+"--device=$DEVICE"} -- "$RESULTS"
        else
          echo "::error::Give exactly one of the inputs 'suite' and 'results'."
          exit 2
        fi
        # With 1, a case failed: the rest is still compared and reported.
        if (( status > 1 )); then exit "$status"; fi
        echo "status=$status" >> "$GITHUB_OUTPUT"

    - name: Compare
      id: gate
      shell: bash
      env:
        WORK: ${{ steps.prepare.outputs.work }}
        HISTORY: ${{ inputs.history }}
        RECORD: ${{ inputs.record }}
        ACCEPT: ${{ inputs.accept }}
        THRESHOLD: ${{ inputs.threshold }}
      run: |
        history="${HISTORY:-$WORK/history}"
        if [[ "$RECORD" != true && -n "$HISTORY" ]]; then
          history="$WORK/history"
          if [[ -d "$HISTORY" ]]; then cp -R -- "$HISTORY/." "$history"; fi
        fi
        if [[ ! -d "$history" ]]; then
          echo "::notice::There is no baseline yet, so nothing is compared."
        fi
        gate=(--record "--threshold=$THRESHOLD")
        if [[ "$ACCEPT" == true ]]; then gate+=(--accept); fi
        status=0
        "$WORK/bench-suite" compare "${gate[@]}" --format markdown --out "$WORK/report" \
          -- "$history" "$WORK/report/run" >> "$GITHUB_STEP_SUMMARY" || status=$?
        if (( status == 2 || status > 3 )); then exit "$status"; fi
        "$WORK/bench-suite" report "$WORK/report/run" --format html --out "$WORK/report"
        "$WORK/bench-suite" history "--threshold=$THRESHOLD" --out "$WORK/report" -- "$history"
        echo "status=$status" >> "$GITHUB_OUTPUT"

    - name: Save the history
      if: inputs.history == '' && inputs.record == 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.prepare.outputs.work }}/history
        key: bench-suite.${{ inputs.name }}.${{ github.run_id }}.${{ github.run_attempt }}

    - name: Upload the report
      uses: actions/upload-artifact@v4
      with:
        name: bench-suite-${{ inputs.name }}
        path: ${{ steps.prepare.outputs.work }}/report
        include-hidden-files: true
        overwrite: true

    - name: Give the verdict
      shell: bash
      env:
        MEASURED: ${{ steps.measure.outputs.status }}
        COMPARED: ${{ steps.gate.outputs.status }}
        UNDECIDED: ${{ inputs.undecided }}
      run: |
        if [[ "$COMPARED" == 1 ]]; then
          echo "::error::The gate failed: see the summary. If the change is meant, run again with 'accept'."
          exit 1
        elif [[ "$MEASURED" == 1 ]]; then
          echo "::error::A case failed: see the report."
          exit 1
        elif [[ "$COMPARED" == 3 && "$UNDECIDED" == warn ]]; then
          echo "::warning::The gate cannot decide: see the summary."
        elif [[ "$COMPARED" == 3 ]]; then
          echo "::error::The gate cannot decide: see the summary."
          exit 3
        fi
