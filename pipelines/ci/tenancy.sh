#!/usr/bin/env bash
# The steps that the GitHub and GitLab pipelines share. Run it in the Pulumi project's folder, after `npm ci`.
#
#   bash ci/tenancy.sh check|drift|deploy|cancelled|unlock STACK
#   bash ci/tenancy.sh review-up|review-down BRANCH
#
# KUBECONFIG_DATA       the kubeconfig of the job's identity
# PULUMI_BACKEND_URL    the shared state backend; Pulumi reads its credentials and PULUMI_CONFIG_PASSPHRASE itself
# DEPLOY_AS             optional, for check: the identity that will deploy, as `tenancy check --deploy-as` takes it
# APPROVED_DELETIONS    optional, for deploy: the namespaces that it may delete, separated by spaces
set -euo pipefail

readonly step=${1:?Name a step, such as check or deploy}
readonly target=${2:?Name a stack, or for a review environment a branch}
: "${KUBECONFIG_DATA:?is not set. Add it to the secrets of the environment of this job.}"
: "${PULUMI_BACKEND_URL:?is not set. Add it to the variables of the repository.}"

KUBECONFIG=$(mktemp)
trap 'rm -f "$KUBECONFIG"' EXIT
printf '%s\n' "$KUBECONFIG_DATA" >"$KUBECONFIG"
unset KUBECONFIG_DATA
export KUBECONFIG PULUMI_SKIP_UPDATE_CHECK=true

readonly out=tenancy-reports
mkdir -p "$out"

# Writes the report of stack $1, shows it, and returns the exit code of `tenancy check`.
report() {
  local code=0 file="$out/$1.md"
  rm -f "$file"
  npx --no -- tenancy check --stack "$1" --out "$file" ${DEPLOY_AS:+--deploy-as "$DEPLOY_AS"} || code=$?
  if [ -f "$file" ]; then
    if [ -n "${GITHUB_STEP_SUMMARY:-}" ]; then cat "$file" >>"$GITHUB_STEP_SUMMARY"; else cat "$file"; fi
  fi
  return "$code"
}

# Changes and deletions are for the reviewer to judge. Only a failure fails the job.
check() {
  report "$1" || case $? in 2 | 3) ;; *) return 1 ;; esac
}

drift() {
  report "$1" || {
    echo "The stack $1 does not match its cluster, or could not be checked. See the report." >&2
    return 1
  }
}

# Exits with 3, and lists them in tenancy-reports/STACK.deletions, if namespaces would go that nobody has approved.
deploy() {
  local code=0 plan="$out/$1.json" deletions name
  npx --no -- tenancy check --stack "$1" --format json --out "$plan" || code=$?
  case $code in 0 | 2 | 3) ;; *) cat "$plan" >&2; return 1 ;; esac

  deletions=$(node -p 'JSON.parse(fs.readFileSync(0)).deletions.map(({ name }) => name).join(" ")' <"$plan")
  echo "$deletions" >"$out/$1.deletions"
  for name in $deletions; do
    if [[ " ${APPROVED_DELETIONS:-} " != *" $name "* ]]; then
      report "$1" || true
      echo "Nothing was deployed. Deleting these namespaces needs approval: $deletions" >&2
      return 3
    fi
  done

  pulumi stack select --create "$1" --non-interactive
  code=0
  # The file holds the process ID of Pulumi, for the step "cancelled".
  sh -c 'echo $$ >"$0" && exec "$@"' "$out/$1.running" \
    pulumi up --stack "$1" --refresh --yes --skip-preview --non-interactive || code=$?
  # Pulumi has let go of its lock, unless a signal ended it.
  if [ "$code" -le 128 ] || [ "$code" -eq 255 ]; then rm "$out/$1.running"; fi
  return $((code != 0))
}

# Whether process $2 is the `pulumi up` of stack $1. In another container, that ID may be another program's.
is_deploying() {
  [[ "$(tr '\0' ' ' 2>/dev/null <"/proc/$2/cmdline" || ps -o command= -p "$2")" == *"pulumi up --stack $1 "* ]]
}

# For the end of a cancelled job. It frees the lock only if this job's own `pulumi up` was cut off.
# A runner may end the step's shell and leave Pulumi running, so Pulumi is stopped first, and gently if it can be.
cancelled() {
  [ -f "$out/$1.running" ] || return 0
  local pid signal deadline
  pid=$(cat "$out/$1.running")
  for signal in INT INT KILL; do
    is_deploying "$1" "$pid" || break
    kill -s "$signal" "$pid" || true
    deadline=$((SECONDS + 20))
    while is_deploying "$1" "$pid" && ((SECONDS < deadline)); do sleep 0.2; done
  done
  unlock "$1"
}

# A backend may answer with an error when there is no lock. A lock that stays fails the command that follows.
free_lock() {
  pulumi cancel --stack "$1" --yes --non-interactive || true
}

unlock() {
  free_lock "$1"
  pulumi refresh --stack "$1" --clear-pending-creates --yes --skip-preview --non-interactive
  rm -f "$out/$1.running"
}

# Selects the stack of branch $1, and makes it if need be. The hash keeps `fix/a` and `fix-a` apart.
select_review_stack() {
  local slug hash
  slug=$(printf %s "$1" | LC_ALL=C tr -cs 'A-Za-z0-9' - | LC_ALL=C tr '[:upper:]' '[:lower:]' | cut -c1-30)
  hash=$(printf %s "$1" | git hash-object --stdin | cut -c1-6)
  slug=${slug#-}
  stack="review-${slug:+${slug%-}-}$hash"
  cp ci/Pulumi.review.yaml "Pulumi.$stack.yaml"
  pulumi stack select --create "$stack" --non-interactive
  # The forge runs one job at a time for a branch, and nobody else uses its stack. So a lock is a cancelled job's.
  free_lock "$stack"
}

review_up() {
  select_review_stack "$1"
  pulumi up --stack "$stack" --refresh --yes --skip-preview --non-interactive
}

review_down() {
  select_review_stack "$1"
  pulumi destroy --stack "$stack" --remove --yes --skip-preview --non-interactive
}

case $step in
  check | drift | deploy | cancelled | unlock | review-up | review-down) "${step/-/_}" "$target" ;;
  *) echo "There is no step \"$step\". The top of $0 lists them." >&2; exit 1 ;;
esac
