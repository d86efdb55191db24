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
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install Skillyard
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m pip install --quiet --target "$RUNNER_TEMP/skillyard" "$GITHUB_ACTION_PATH"
    - name: Check the skills
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PYTHONPATH: ${{ runner.temp }}/skillyard
        SKILL_PATHS: ${{ inputs.paths }}
        CHECK: ${{ inputs.check }}
      run: |
        paths=()
        while IFS= read -r path; do [ -z "$path" ] || paths+=("$path"); done <<<"$SKILL_PATHS"
        status=0
        "$PYTHON" -P -m skillyard lint --format github -- "${paths[@]}" || status=$?
        [ "$CHECK" != true ] || "$PYTHON" -P -m skillyard doctor --check || status=$?
        exit "$status"
