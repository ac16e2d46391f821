name: faultrank
description: Runs the tests that are likeliest to fail first, and learns from every build.

inputs:
  runner:
    description: The value of `--for`, such as pytest, nextest, jest, vitest, go or ctest.
    required: true
  list:
    description: A command that prints the runner's list of tests.
    required: true
  run:
    description: A command that runs the tests in the file `$FAULTRANK_ORDER`, and writes reports.
    required: true
  reports:
    description: The report, or the folder of reports, that `run` writes.
    required: true
  options:
    description: More options for `faultrank tests order`, such as `--confidence 90%`.
    default: ""
  variant:
    description: This leg of a matrix. Each has a history of its own.
    default: ""
  git-range:
    description: What changed. The default needs `fetch-depth` 2 or more; leave it empty for nothing.
    default: HEAD~1..HEAD
  working-directory:
    description: Where the commands run.
    default: .

runs:
  using: composite
  steps:
    - name: Install faultrank, unless it is on the path
      shell: bash
      run: |
        command -v faultrank || cargo install --locked --path "$GITHUB_ACTION_PATH/crates/cli"

    - name: Restore the history
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/faultrank/ci.db
        key: faultrank/${{ github.job }}/${{ inputs.variant }}/${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: faultrank/${{ github.job }}/${{ inputs.variant }}/

    - name: Order, run and record the tests
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        FAULTRANK_RUNNER: ${{ inputs.runner }}
        FAULTRANK_LIST: ${{ inputs.list }}
        FAULTRANK_RUN: ${{ inputs.run }}
        FAULTRANK_REPORTS: ${{ inputs.reports }}
        FAULTRANK_OPTIONS: ${{ inputs.options }}
        FAULTRANK_RANGE: ${{ inputs.git-range }}
        FAULTRANK_TRUNK: ${{ github.event.repository.default_branch }}
      run: |
        work=$RUNNER_TEMP/faultrank
        mkdir -p "$work"
        shared=(--history "$work/ci.db" --build "$GITHUB_RUN_ID" --summary "$work/summary.md")
        [ "$GITHUB_REF_NAME" = "$FAULTRANK_TRUNK" ] || shared+=("--branch=$GITHUB_REF_NAME")
        [ -z "$FAULTRANK_RANGE" ] || shared+=("--git-range=$FAULTRANK_RANGE")
        read -ra options <<< "$FAULTRANK_OPTIONS"
        case $FAULTRANK_RUNNER in
          jest) export FAULTRANK_ORDER=$work/order.cjs ;;
          # It imports Vitest, so it must be in the project.
          vitest) export FAULTRANK_ORDER=$PWD/faultrank-order.mjs ;;
          *) export FAULTRANK_ORDER=$work/order.txt ;;
        esac

        bash -eo pipefail -c "$FAULTRANK_LIST" > "$work/list.txt" || { cat "$work/list.txt"; exit 1; }
        faultrank tests order "${shared[@]}" "${options[@]}" --tests "$work/list.txt" \
          --for "$FAULTRANK_RUNNER" --out "$FAULTRANK_ORDER"
        cat "$work/summary.md" >> "$GITHUB_STEP_SUMMARY"

        status=0
        bash -eo pipefail -c "$FAULTRANK_RUN" || status=$?

        # A report that this run did not write is an earlier build's.
        fresh=()
        while IFS= read -rd '' report; do fresh+=("$report"); done < <(
          find "$FAULTRANK_REPORTS" -type f -newer "$FAULTRANK_ORDER" \
            \( -path "$FAULTRANK_REPORTS" -o -name '*.xml' -o -name '*.trx' \) -print0)
        if [ ${#fresh[@]} -eq 0 ]; then
          echo "::error::The tests wrote no report."
          exit 1
        fi
        faultrank tests record "${shared[@]}" -- "${fresh[@]}"
        cat "$work/summary.md" >> "$GITHUB_STEP_SUMMARY"
        exit "$status"

    - name: Save the history
      if: ${{ !cancelled() }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/faultrank/ci.db
        key: faultrank/${{ github.job }}/${{ inputs.variant }}/${{ github.run_id }}-${{ github.run_attempt }}
