name: petri
description: Fail a pull request that makes Go code slower, wrong or racy, and say which lines did it.
inputs:
  command:
    description: Either bench, to race the benchmarks, or check, which needs none and also looks for other results and new races.
    default: bench
  packages:
    description: The packages. Without any, bench takes ./... and check takes all that the change reaches.
    default: ""
  args:
    description: More flags for the command, split as a shell would, but with nothing expanded.
    default: ""
  base:
    description: The branch or commit whose merge base is the old side.
    default: ${{ github.base_ref || github.event.merge_group.base_sha || github.event.before }}
  comment:
    description: Whether to keep one comment on the pull request up to date. The job then needs pull-requests write.
    default: "false"
  name:
    description: Names the report's artifact and the comment. Each job or shard needs its own.
    default: petri
  working-directory:
    description: The folder to run in.
    default: .
  token:
    description: The token for the comment.
    default: ${{ github.token }}
outputs:
  status:
    description: The exit status of the command.
    value: ${{ steps.gate.outputs.status }}
runs:
  using: composite
  steps:
    # Everything reaches the script through its environment, so a name or a title is never code.
    - id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/gate.sh"
      env:
        PETRI_COMMAND: ${{ inputs.command }}
        PETRI_PACKAGES: ${{ inputs.packages }}
        PETRI_ARGS: ${{ inputs.args }}
        PETRI_BASE: ${{ inputs.base }}
        PETRI_COMMENT: ${{ inputs.comment }}
        PETRI_NAME: ${{ inputs.name }}
        PETRI_PULL_REQUEST: ${{ github.event.pull_request.number }}
        PETRI_TOKEN: ${{ inputs.token }}
    - if: ${{ !cancelled() && steps.gate.outputs.report != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.gate.outputs.report }}
        if-no-files-found: ignore
