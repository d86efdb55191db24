name: Skillyard
description: Checks that coding agents can read your Agent Skills, and annotates the lines at fault.
branding:
  icon: eye
  color: green
inputs:
  paths:
    description: The folders to lint, one to a line.
    default: "."
  check:
    description: Set to true to also run `skillyard doctor --check`, which fails if a skill does not reach a model.
    default: "false"
  sync:
    description: Set to true to also run `skillyard sync --check`, which fails if the files differ from the toml and the lock.
    default: "false"
  gate:
    description: Set to true to also run `skillyard eval --gate`, which fails on a confirmed regression. It spends tokens.
    default: "false"
  against:
    description: The revision that the gate compares with. By default, the pull request's base or the commit before the push.
  agent:
    description: The agent that the gate runs on. An earlier step must install any but the built-in one.
    default: built-in
  model:
    description: The model for the gate. The built-in agent needs one.
  api-key:
    description: The model's key. Only the gate's step gets it, and that step does not run for a fork's pull request.
  api-key-variable:
    description: The variable in which the agent expects the key.
    default: OPENAI_API_KEY
  gate-options:
    description: Further options of `skillyard eval`, one to a line, such as `--max-tokens=2000000`.
outputs:
  report:
    description: The folder with the gate's reports.
    value: ${{ steps.gate.outputs.report }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install Skillyard
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ inputs.gate == 'true' && '[models]' || '' }}
      run: |
        "$PYTHON" -P -m pip install --quiet --target "$RUNNER_TEMP/skillyard" "$GITHUB_ACTION_PATH$EXTRAS"
    - id: lint
      name: Check the skills
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PYTHONPATH: ${{ runner.temp }}/skillyard
        SKILL_PATHS: ${{ inputs.paths }}
        CHECK: ${{ inputs.check }}
        SYNC: ${{ inputs.sync }}
      run: |
        paths=()
        while IFS= read -r path; do [ -z "$path" ] || paths+=("$path"); done <<<"$SKILL_PATHS"
        status=0
        "$PYTHON" -P -m skillyard lint --format github -- "${paths[@]}" || status=$?
        [ "$CHECK" != true ] || "$PYTHON" -P -m skillyard doctor --check || status=$?
        [ "$SYNC" != true ] || "$PYTHON" -P -m skillyard sync --check || status=$?
        exit "$status"
    - id: trust
      name: Decide whether this change may have the key
      if: ${{ !cancelled() && inputs.gate == 'true' }}
      shell: bash
      env:
        EVENT: ${{ github.event_name }}
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
      run: |
        # Events such as workflow_run and issue_comment have secrets, and do not say whose code is checked out.
        case "$EVENT" in
          pull_request | pull_request_target)
            [ "$HEAD_REPOSITORY" = "$GITHUB_REPOSITORY" ] || cause="a pull request from a fork gets no key" ;;
          push | merge_group | schedule | workflow_dispatch) ;;
          *) cause="it runs only on pull requests, pushes, merge queues, schedules and by hand" ;;
        esac
        if [ -z "$cause" ]; then
          echo "trusted=true" >>"$GITHUB_OUTPUT"
        else
          echo "::notice::The gate did not run: $cause."
          echo "The gate did not run: $cause." >>"$GITHUB_STEP_SUMMARY"
        fi
    - id: gate
      name: Run the gate
      if: ${{ !cancelled() && steps.trust.outputs.trusted == 'true' }}
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PYTHONPATH: ${{ runner.temp }}/skillyard
        SKILL_PATHS: ${{ inputs.paths }}
        AGAINST: ${{ inputs.against || github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        AGENT: ${{ inputs.agent }}
        MODEL: ${{ inputs.model }}
        API_KEY: ${{ inputs.api-key }}
        KEY_VARIABLE: ${{ inputs.api-key-variable }}
        OPTIONS: ${{ inputs.gate-options }}
      run: |
        if [ -z "${AGAINST//0/}" ]; then
          echo "::error::This event has no earlier commit to compare with. Set the input 'against'."
          exit 2
        fi
        [ -z "$API_KEY" ] || export "$KEY_VARIABLE=$API_KEY"
        if ! git rev-parse --verify --quiet --end-of-options "$AGAINST^{tree}" >/dev/null; then
          git fetch --quiet --no-tags --depth=1 --end-of-options origin "$AGAINST"
          AGAINST=$(git rev-parse FETCH_HEAD)
        fi
        out=$(mktemp -d "$RUNNER_TEMP/skillyard-gate-XXXXXX")
        echo "report=$out" >>"$GITHUB_OUTPUT"
        words=(--gate "--against=$AGAINST" "--agent=$AGENT" "--out=$out")
        [ -z "$MODEL" ] || words+=("--model=$MODEL")
        while IFS= read -r word; do [ -z "$word" ] || words+=("$word"); done <<<"$OPTIONS"$'\n--\n'"$SKILL_PATHS"
        status=0
        "$PYTHON" -P -m skillyard eval "${words[@]}" || status=$?
        [ ! -f "$out/summary.md" ] || cat "$out/summary.md" >>"$GITHUB_STEP_SUMMARY"
        exit "$status"
