#!/usr/bin/env bash
# Checks the deployment files without a container engine or a cluster. Every server listens on loopback.
# Usage: deploy/verify.sh [chart] [rules] [compose] [image]
set -euo pipefail
cd "$(dirname "$0")/.."

chart=deploy/helm/assay
work=$(mktemp -d)
servers=()

stop_servers() {
  for pid in ${servers[@]+"${servers[@]}"}; do
    kill "$pid" 2>/dev/null || true
    wait "$pid" 2>/dev/null || true
  done
  servers=()
}
trap 'stop_servers; rm -rf "$work"' EXIT

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

need() {
  for program; do command -v "$program" >/dev/null || fail "$program is not on the PATH"; done
}

# refused TEXT COMMAND...: the command must fail, and for the reason that TEXT names.
refused() {
  local reason=$1 output
  shift
  if output=$("$@" 2>&1); then fail "this should have been refused: $*"; fi
  [[ $output == *"$reason"* ]] || fail "expected a refusal that names $reason, but got: $output"
}

free_port() {
  node -e "const s = net.createServer().listen(0, '127.0.0.1', () => { console.log('%s', s.address().port); s.close(); })"
}

start_api_server() {
  local etcd peer port token
  etcd=http://127.0.0.1:$(free_port) peer=http://127.0.0.1:$(free_port) port=$(free_port) token=$(openssl rand -hex 16)
  etcd --data-dir "$work/etcd" --listen-client-urls "$etcd" --advertise-client-urls "$etcd" \
    --listen-peer-urls "$peer" --initial-advertise-peer-urls "$peer" --initial-cluster "default=$peer" \
    >"$work/etcd.log" 2>&1 &
  servers=($!)

  openssl genrsa -out "$work/signing.key" 2048 2>/dev/null
  echo "$token,admin,admin,system:masters" >"$work/tokens.csv"
  kube-apiserver --etcd-servers "$etcd" --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$port" \
    --endpoint-reconciler-type none --cert-dir "$work/certs" --token-auth-file "$work/tokens.csv" \
    --authorization-mode RBAC --service-cluster-ip-range 10.96.0.0/24 --service-account-issuer https://127.0.0.1 \
    --service-account-key-file "$work/signing.key" --service-account-signing-key-file "$work/signing.key" \
    >"$work/api.log" 2>&1 &
  servers=($! "${servers[@]}") # It stops before etcd does.

  cat >"$KUBECONFIG" <<CONFIG
apiVersion: v1
kind: Config
clusters: [{ name: local, cluster: { server: 'https://127.0.0.1:$port', certificate-authority: certs/apiserver.crt } }]
users: [{ name: admin, user: { token: '$token' } }]
contexts: [{ name: local, context: { cluster: local, user: admin } }]
current-context: local
CONFIG
  chmod 600 "$KUBECONFIG"
  for _ in {1..90}; do
    if kubectl get --raw /readyz >/dev/null 2>&1; then return; fi
    sleep 1
  done
  fail "kube-apiserver did not start: $(tail -n 5 "$work/api.log")"
}

# install_in NAMESPACE [HELM OPTION...]
install_in() {
  local namespace=$1
  shift
  kubectl create namespace "$namespace"
  kubectl label namespace "$namespace" pod-security.kubernetes.io/enforce=restricted
  kubectl --namespace "$namespace" create serviceaccount default
  refused 'violates PodSecurity' kubectl --namespace "$namespace" run unrestricted --image none

  helm template assay "$chart" --namespace "$namespace" "$@" | kubectl create --dry-run=server --validate=strict -f - >/dev/null
  helm install assay "$chart" --namespace "$namespace" "$@" >/dev/null
  # The profile is enforced on Pods, not on Deployments, and there is no controller here to make them.
  kubectl --namespace "$namespace" get deployments --output json | node deploy/verify/pods.mjs | kubectl create -f -
}

# expect_in NAMESPACE SERVICE JSONPATH VALUE
expect_in() {
  local found
  found=$(kubectl --namespace "$1" get deployment "assay-$2" --output "jsonpath={$3}")
  [[ $found == "$4" ]] || fail "expected '$4' at $3 of $2 in $1, but got '$found'"
}

secret_of() { echo ".spec.template.spec.containers[0].env[?(@.name=='$1')].valueFrom.secretKeyRef.$2"; }

old=$work/released

# Puts the released deploy/ in $old. A clone that lacks the commit can do without.
unpack_release() {
  local release
  release=$(sed -n "s/^export const RELEASE = '\(.*\)';/\1/p" packages/testing/src/release.ts)
  if ! git cat-file -e "$release^{commit}" 2>/dev/null; then
    echo "This clone lacks the released commit, so the upgrade is not checked."
    return
  fi
  mkdir "$old"
  git archive "$release" deploy | tar -x -C "$old"
}

# The released values, reused or given as a file, must pass the schema and render what today's defaults do.
check_released_values() {
  local reused=$work/reused example=(--values "$old/deploy/verify/everything-on.yaml") change
  # This is what --reuse-values makes of the chart.
  cp -R "$chart" "$reused"
  cp "$old/$chart/values.yaml" "$reused"
  helm lint --strict "$reused"
  helm lint --strict "$reused" "${example[@]}"
  helm lint --strict "$chart" --values "$old/$chart/values.yaml" "${example[@]}"

  for change in '' services.projects.replicas=0 services.projects.maxReplicas=4 \
    services.projects.env.PROJECTS_PER_ACCOUNT=5 resources.projects.limits.memory=1Gi; do
    local values=("${example[@]}" --set "$change")
    helm template assay "$chart" "${values[@]}" >"$work/expected.yaml"
    helm template assay "$reused" "${values[@]}" | diff "$work/expected.yaml" - ||
      fail "reused values render something else with '$change'"
    helm template assay "$chart" --values "$old/$chart/values.yaml" "${values[@]}" | diff "$work/expected.yaml" - ||
      fail "the released values.yaml renders something else with '$change'"
  done
  refused replica helm template "$reused" --set services.projects.replica=3
}

# expect_projects NAMESPACE
expect_projects() {
  kubectl --namespace "$1" get networkpolicy/assay-projects poddisruptionbudget/assay-projects >/dev/null
  expect_in "$1" projects .spec.replicas 2
  expect_in "$1" projects '.spec.template.spec.containers[0].resources.limits.memory' 512Mi
  expect_in "$1" projects "$(secret_of DATABASE_URL key)" DATABASE_URL
  [[ $(kubectl --namespace "$1" get ingress assay --output yaml) == *'proxy-body-size: 16m'* ]] ||
    fail "the Ingress in $1 does not allow a project's upload"
}

# Installs the released chart with its own example values, and upgrades it with the same values and then back.
check_upgrade() {
  local values=(--values "$old/deploy/verify/everything-on.yaml")
  helm install assay "$old/$chart" --namespace upgraded --create-namespace "${values[@]}" >/dev/null

  helm upgrade assay "$chart" --namespace upgraded --reuse-values >/dev/null
  expect_in upgraded ingest .spec.strategy.rollingUpdate '{"maxSurge":0,"maxUnavailable":"100%"}'
  expect_projects upgraded
  helm upgrade assay "$chart" --namespace upgraded --reuse-values --set services.projects.replicas=0 >/dev/null
  expect_in upgraded projects .spec.replicas 0
  helm rollback assay 1 --namespace upgraded
  refused 'not found' kubectl --namespace upgraded get deployment assay-projects
  helm upgrade assay "$chart" --namespace upgraded "${values[@]}" >/dev/null
  expect_in upgraded ingest .spec.strategy.rollingUpdate '{"maxSurge":0,"maxUnavailable":"100%"}'
  expect_in upgraded gateway .spec.strategy.rollingUpdate '{"maxSurge":1,"maxUnavailable":0}'
  expect_in upgraded gateway "$(secret_of OIDC_CLIENT_SECRET optional)" true
  expect_projects upgraded
}

check_chart() {
  need helm kubectl kube-apiserver etcd openssl node
  export KUBECONFIG=$work/kubeconfig KUBECACHEDIR=$work/cache
  helm lint --strict "$chart"
  helm lint --strict "$chart" --values deploy/verify/everything-on.yaml
  refused streamReplica helm template "$chart" --set nats.streamReplica=3
  refused DATABASE_URL helm template "$chart" --set env.DATABASE_URL=postgres://in-the-clear
  refused NATS_TOKEN helm template "$chart" --set env.NATS_TOKEN=in-the-clear
  refused ingress.host helm template "$chart" --set ingress.enabled=true
  unpack_release
  if [[ -d $old ]]; then check_released_values; fi

  start_api_server
  kubectl create -f deploy/verify/pod-monitor-crd.yaml
  install_in defaults
  install_in everything-on --values deploy/verify/everything-on.yaml
  expect_in everything-on gateway "$(secret_of OIDC_CLIENT_SECRET optional)" false
  install_in token-public --set nats.auth.method=token \
    --set portal.oidc.issuer=https://login.example.com,portal.oidc.clientId=assay,portal.oidc.clientAuthMethod=none
  expect_in token-public sbom "$(secret_of NATS_TOKEN key)" NATS_TOKEN
  expect_in token-public sbom "$(secret_of NATS_PASSWORD key)" ''
  expect_in token-public gateway "$(secret_of OIDC_CLIENT_SECRET key)" ''
  if [[ -d $old ]]; then check_upgrade; fi
  stop_servers
}

check_rules() {
  need promtool
  promtool check rules deploy/monitoring/alerts.yaml
  promtool test rules deploy/monitoring/alerts.test.yaml
}

secrets=(POSTGRES_PASSWORD NATS_PASSWORD PIPELINE_NATS_PASSWORD WEBHOOK_ENCRYPTION_KEY)

# Prints the Compose file as JSON, with fresh secrets except the one named, and nothing from the shell or .env.
compose_config() {
  local compose=(docker compose)
  if command -v docker-compose >/dev/null; then compose=(docker-compose); fi
  need "${compose[0]}" openssl
  for name in "${secrets[@]}"; do
    [[ $name == "${1:-}" ]] || echo "$name=$(openssl rand -hex 32)"
  done >"$work/env"
  env -i PATH="$PATH" HOME="$HOME" "${compose[@]}" --file docker-compose.yml --env-file "$work/env" config --format json
}

check_compose() {
  compose_config >/dev/null
  for missing in "${secrets[@]}"; do refused "variable $missing is missing" compose_config "$missing"; done
}

check_image() {
  need node npm nats-server initdb postgres
  chmod 755 "$work"
  compose_config >"$work/compose.json"
  node deploy/verify/replay-dockerfile.mjs "$work"
  node deploy/verify/run-services.mjs "$work"
}

(($# > 0)) || set -- chart rules compose image
for part; do
  declare -F "check_$part" >/dev/null || fail "$part is not one of chart, rules, compose and image"
  echo "== $part"
  "check_$part"
done
echo "Passed: $*"
