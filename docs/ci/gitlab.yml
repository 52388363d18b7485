# Add to .gitlab-ci.yml.
evaluate:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - ./eval/run candidate.jsonl # Replace this with your own evaluation.
  artifacts:
    paths: [candidate.jsonl]

# Runs none of the change's code, and takes only the candidate from it.
gate:
  image: python:3.12
  needs: [evaluate]
  inherit:
    default: false
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - |
      set -e
      trusted=$(mktemp -d)
      git fetch origin "refs/heads/$CI_DEFAULT_BRANCH"
      git worktree add --detach "$trusted" FETCH_HEAD
      pip install -r "$trusted/eval/requirements.txt"
      reviews="$trusted/eval/reviews.csv"
      set -- --policy "$trusted/eval/policy.toml"
      if [ -e "$trusted/eval/questions.csv" ]; then set -- "$@" --questions "$trusted/eval/questions.csv"; fi
      if [ -e "$reviews" ]; then set -- "$@" --reviews "$reviews"; fi
      gate check "$trusted/eval/baseline.jsonl" candidate.jsonl "$@" \
        --output gate-reports/gate.xml --output gate-reports/gate.html --output gate-reports/gate.json
  artifacts:
    when: always
    paths: [gate-reports/]
    reports:
      junit: gate-reports/gate.xml
