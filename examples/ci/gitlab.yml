# Written by argate init --ci gitlab, for .gitlab-ci.yml to include. Check the lines marked "yours".
# In Settings > CI/CD:
# - Job token permissions: allow Git push requests to the repository.
# - Variables: set GITLAB_TOKEN to an access token with the scope api, masked but not protected.

# GitLab checks only a merge request's own pipeline. With workflow rules, your jobs that have
# no rules run in it too, and so still gate the merge. Rules in .gitlab-ci.yml replace these.
workflow:
  rules:
    - if: $CI_COMMIT_REF_PROTECTED == "true" || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    # No push runs its jobs twice.
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"
      when: never
    - when: always

.argate:
  image: golang:1.26 # yours: it needs Go, git, and what your system needs
  variables:
    ARGATE_REPOSITORY: https://github.com/argate/argate.git # yours: where you keep argate
    ARGATE_REF: main
  before_script:
    - checkout=$(mktemp -d)
    - git clone --quiet --depth 1 --branch "$ARGATE_REF" "$ARGATE_REPOSITORY" "$checkout"
    - go install -C "$checkout" ./cmd/argate
  artifacts:
    when: always
    paths: [argate.md]
    reports:
      junit: argate.xml

argate:merge-request:
  extends: .argate
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  cache:
    - key: argate-judge-copy
      paths: [".argate/judge-cache"]
      policy: pull
      unprotect: true
    - key: argate-judge-$CI_MERGE_REQUEST_IID
      paths: [".argate/judge-cache"]
      when: always
  script:
    - argate history pull
    - >-
      argate test
      --format table --markdown argate.md --junit argate.xml --comment

argate:default-branch:
  extends: .argate
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  # Runs take turns, so each is compared with the one before.
  resource_group: argate
  # Merge requests cannot read a protected branch's cache, so they get a copy.
  # Any branch could overwrite that copy, so this job never reads it.
  cache:
    - key: argate-judge
      paths: [".argate/judge-cache"]
      when: always
    - key: argate-judge-copy
      paths: [".argate/judge-cache"]
      when: always
      policy: push
      unprotect: true
  script:
    - argate history pull
    # A run that fails the gate is pushed too: each case's record needs it.
    - status=0
    - >-
      argate test
      --format table --markdown argate.md --junit argate.xml --record || status=$?
    - argate history prune
    - argate history push
    - exit "$status"
