# Makes an override comment turn the check green. A run that a comment starts belongs to the default branch,
# so this one judges nothing: it re-runs the gate's failed jobs, and Gate then reads the comment itself.
# It works once it is on the default branch.
name: override

# Anyone can comment, so this workflow checks out nothing and never puts the comment's text in a command.
on: # zizmor: ignore[dangerous-triggers]
  issue_comment:
    types: [created, edited]

permissions: {}

jobs:
  rerun:
    name: Re-run the gate
    if: >-
      github.event.issue.pull_request && github.event.comment.user.type == 'User' &&
      (startsWith(github.event.comment.body, 'GATE OVERRIDE:') || startsWith(github.event.comment.body, 'GATE ATTEST'))
    runs-on: ubuntu-latest
    timeout-minutes: 60
    concurrency: override-${{ github.event.issue.number }}
    permissions:
      actions: write # to re-run jobs
      pull-requests: read # to find the head commit
    steps:
      - name: Re-run the failed jobs of the pull request's last run
        shell: bash
        env:
          GATE_WORKFLOW: gate.yml # the file in .github/workflows that runs Gate
          TOKEN: ${{ github.token }}
          PULL: ${{ github.event.issue.number }}
          LOGIN: ${{ github.event.comment.user.login }}
        run: |
          # The next version of the API has no merge_commit_sha.
          api() {
            curl --silent --show-error --fail --header @<(echo "Authorization: Bearer $TOKEN") \
              --header "X-GitHub-Api-Version: 2022-11-28" \
              "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$1" "${@:2}"
          }

          # Gate checks this too. Here it keeps strangers from spending your minutes.
          permission=$(api "collaborators/$LOGIN/permission" | jq --raw-output .permission)
          if [[ $permission != admin && $permission != write ]]; then
            echo "$LOGIN has no write permission."
            exit 0
          fi

          # Once the pull request is merged, the run that matters is that of its push.
          filter=$(api "pulls/$PULL" | jq --raw-output \
            'if .merged then "event=push&head_sha=\(.merge_commit_sha)" else "event=pull_request&head_sha=\(.head.sha)" end')

          # A run cannot be re-run until it has finished.
          while
            run=$(api "actions/workflows/$GATE_WORKFLOW/runs?$filter&per_page=1" | jq '.workflow_runs[0]') || exit 1
            [[ $run != null && $(jq --raw-output .status <<< "$run") != completed ]]
          do
            sleep 20
          done

          if [[ $(jq --raw-output .conclusion <<< "$run") == failure ]]; then
            api "actions/runs/$(jq .id <<< "$run")/rerun-failed-jobs" --request POST
          else
            echo "This commit has no failed run of $GATE_WORKFLOW."
          fi
