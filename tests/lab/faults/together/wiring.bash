#!/usr/bin/env bash
# Faults that leave every pod ready and emit no event, and an optional address that was never meant to work.
namespaces=(labels targets datagrams typos asleep optional)

# A ready client that keeps calling the address in its environment.
client() {
  # shellcheck disable=SC2016 # the container's shell reads it
  deployment "$1" client "env: [{name: BACKEND_ADDR, value: '$2'}, ${3:-}], $RUNTIME_MOUNTS,
    $(shell 'while sleep 15; do /usr/bin/curl -sS -m 2 -o /dev/null "http://$BACKEND_ADDR/healthz"; done')" "$RUNTIME_VOLUMES"
}
rewire() { kube -n "$1" patch service backend --type json --patch "[{op: replace, path: /spec/$2, value: $3}]"; }

prepare() {
  local namespace
  for namespace in "${namespaces[@]}"; do
    service "$namespace" backend 80
    deployment "$namespace" backend "$SERVES, $LISTENS"
  done
  for namespace in "${namespaces[@]}"; do
    available "$namespace" backend
    client "$namespace" backend:80
  done
  client optional backend:80 "{name: ADVISOR_ADDR, value: 'advisor:80'}"
  for namespace in "${namespaces[@]}"; do available "$namespace" client; done
}

stage() {
  rewire labels selector/app back-end
  rewire targets ports/0/targetPort 8008
  rewire datagrams ports/0/protocol UDP
  client typos backnd:80
  kube -n asleep scale deployment backend --replicas 0
}

repair() {
  rewire labels selector/app backend
  rewire targets ports/0/targetPort 8080
  rewire datagrams ports/0/protocol TCP
  client typos backend:80
  kube -n asleep scale deployment backend --replicas 1
}
