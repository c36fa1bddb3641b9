name: loadlint
description: Fail when instruction text for coding agents is lost or over a limit.

inputs:
  path:
    description: The folder to report on, from the workspace.
    default: "."
  since:
    description: >-
      The revision to compare with, for `tail-loss` and the change in size. It needs `fetch-depth: 0` on the checkout.
      Empty compares with nothing.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || github.event.merge_group.base_sha }}
  profiles:
    description: The profiles to check, separated by commas. Empty takes the project's own.
    default: ""
  strict:
    description: Whether warnings fail too, `true` or `false`.
    default: "false"
  summary:
    description: Whether to add the report to the job summary, `true` or `false`.
    default: "true"
  sarif-file:
    description: Where to write the findings as SARIF, from the workspace. Empty writes none.
    default: ""

runs:
  using: composite
  steps:
    # `hashFiles` sees only the workspace, and the action lies outside it.
    - name: Identify the source
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        id=$(find Cargo.toml Cargo.lock src -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)
        echo "key=loadlint-$RUNNER_OS-$RUNNER_ARCH-$id" >> "$GITHUB_OUTPUT"
        echo "root=$RUNNER_TEMP/loadlint-$id" >> "$GITHUB_OUTPUT"

    - name: Restore an earlier build
      id: cache
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ steps.source.outputs.root }}

    - name: Build loadlint
      shell: bash
      env:
        LOADLINT_ROOT: ${{ steps.source.outputs.root }}
      run: |
        if "$LOADLINT_ROOT/bin/loadlint" --version 2> /dev/null; then exit 0; fi
        if ! command -v cargo > /dev/null; then
          echo "::error title=loadlint::This action builds loadlint, and cargo is not on PATH. Install Rust in an earlier step."
          exit 2
        fi
        # In the workspace, the checked project's rust-toolchain.toml would choose the compiler.
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --force --path . --root "$LOADLINT_ROOT"

    # Saved now, since a cache that waits for the end of the job is dropped when the check fails.
    - name: Keep the build
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ steps.source.outputs.root }}

    - name: Check the instruction files
      shell: bash
      env:
        LOADLINT_ROOT: ${{ steps.source.outputs.root }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_PROFILES: ${{ inputs.profiles }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_SUMMARY: ${{ inputs.summary }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        loadlint=$LOADLINT_ROOT/bin/loadlint
        for name in INPUT_STRICT INPUT_SUMMARY; do
          if [[ ${!name} != true && ${!name} != false ]]; then
            echo "::error title=loadlint::The inputs 'strict' and 'summary' take true or false."
            exit 2
          fi
        done

        scope=()
        # On a branch's first push, `github.event.before` is all zeros.
        if [[ ! $INPUT_SINCE =~ ^0*$ ]]; then scope+=("--since=$INPUT_SINCE"); fi
        if [[ -n $INPUT_PROFILES ]]; then scope+=("--profile=${INPUT_PROFILES//, /,}"); fi
        scope+=(-- "${INPUT_PATH:-.}")
        check=(check)
        if [[ $INPUT_STRICT == true ]]; then check+=(--strict); fi

        # What the checkout holds under this name must be neither uploaded nor, if it is a link, written through.
        if [[ -n $INPUT_SARIF_FILE ]]; then rm -f -- "$INPUT_SARIF_FILE"; fi

        status=0
        "$loadlint" "${check[@]}" --format github "${scope[@]}" || status=$?
        # An incomplete SARIF file would close alerts that still stand.
        if ((status > 1)); then
          echo "::error title=loadlint::loadlint could not do its job. The log of this step says why."
          exit "$status"
        fi

        if [[ $INPUT_SUMMARY == true ]]; then
          "$loadlint" report --format markdown "${scope[@]}" >> "$GITHUB_STEP_SUMMARY"
        fi
        if [[ -n $INPUT_SARIF_FILE ]]; then
          mkdir -p -- "$(dirname -- "$INPUT_SARIF_FILE")"
          "$loadlint" check --format sarif "${scope[@]}" > "$INPUT_SARIF_FILE" || (($? == 1))
        fi
        exit "$status"
