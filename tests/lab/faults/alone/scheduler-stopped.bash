#!/usr/bin/env bash
# The scheduler stops, two workloads roll out, and it comes back.
namespaces=(blog crm)

prepare() { tenants "${namespaces[@]}"; }

stage() {
  stop_on_node kube-scheduler
  restart blog app
  restart crm app
}

repair() { on_node kube-scheduler --kubeconfig=kubeconfig --leader-elect=false --secure-port=0; }
