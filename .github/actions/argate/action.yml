name: argate
description: Gate on an AI system's responses, compared with the default branch's history.

inputs:
  command:
    description: evaluate, test, or install, which only puts argate on PATH.
    default: evaluate
  results:
    description: Results files or globs, one a line. evaluate needs them, and test starts from them.
    default: ""
  spec:
    description: The spec. Without it, argate looks for argate.yaml.
    default: ""
  history:
    description: The folder of history, which also names its cache. Give each gate its own.
    default: .argate/history
  history-store:
    description: git, cache, or cache-to-git, which adds a cached history to the one in git.
    default: cache-to-git
  history-branch:
    description: The branch that holds a history in git.
    default: argate-history
  judge-cache:
    description: The folder of the judge's verdicts, to keep between runs.
    default: ""
  accept:
    description: Accept what changed in this run as the new level. Only on the default branch.
    default: "false"
  comment:
    description: Keep a comment on the pull request up to date.
    default: "true"
  token:
    description: The token for the comment, and for a history in git.
    default: ${{ github.token }}
  args:
    description: More arguments for the command, one a line. They win over the action's own.
    default: ""

runs:
  using: composite
  steps:
    - name: Check the inputs
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        STORE: ${{ inputs.history-store }}
      run: |
        if [[ ! $COMMAND =~ ^(evaluate|test|install)$ ]]; then
          echo "::error::The input command must be evaluate, test or install."
          exit 2
        fi
        if [[ ! $STORE =~ ^(cache|git|cache-to-git)$ ]]; then
          echo "::error::The input history-store must be cache, git or cache-to-git."
          exit 2
        fi

    - id: install
      name: Install argate
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/install.sh"

    # A cache entry never changes, so each run saves a new one, and the prefix
    # finds the newest. Pull requests may read the default branch's entries.
    - id: restore
      if: inputs.command != 'install' && inputs.history-store != 'git'
      uses: actions/cache/restore@v5
      with:
        path: ${{ inputs.history }}
        key: argate:${{ inputs.history }}:${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: "argate:${{ inputs.history }}:"

    - name: Pull the history
      if: inputs.command != 'install' && inputs.history-store != 'cache'
      shell: bash
      env:
        HISTORY: ${{ inputs.history }}
        BRANCH: ${{ inputs.history-branch }}
        TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/history.sh" pull

    - id: judge
      if: inputs.command != 'install' && inputs.judge-cache != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ inputs.judge-cache }}
        key: argate-judge:${{ inputs.judge-cache }}:${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: "argate-judge:${{ inputs.judge-cache }}:"

    - id: gate
      name: Gate
      if: inputs.command != 'install'
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        RESULTS: ${{ inputs.results }}
        SPEC: ${{ inputs.spec }}
        HISTORY: ${{ inputs.history }}
        STORE: ${{ inputs.history-store }}
        JUDGE_CACHE: ${{ inputs.judge-cache }}
        ACCEPT: ${{ inputs.accept }}
        COMMENT: ${{ inputs.comment }}
        ARGS: ${{ inputs.args }}
        GITHUB_TOKEN: ${{ inputs.token }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: bash "$GITHUB_ACTION_PATH/gate.sh"

    # Failed runs are saved too: the trend and each case's record need them.
    - if: ${{ !cancelled() && steps.gate.outputs.records == 'true' && inputs.history-store == 'cache' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ inputs.history }}
        key: ${{ steps.restore.outputs.cache-primary-key }}

    - name: Push the history
      if: ${{ !cancelled() && steps.gate.outputs.records == 'true' && inputs.history-store != 'cache' }}
      shell: bash
      env:
        HISTORY: ${{ inputs.history }}
        BRANCH: ${{ inputs.history-branch }}
        TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/history.sh" push

    # Only a pull request itself can read what it saves here.
    - if: ${{ !cancelled() && steps.gate.outputs.judged == 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ inputs.judge-cache }}
        key: ${{ steps.judge.outputs.cache-primary-key }}
