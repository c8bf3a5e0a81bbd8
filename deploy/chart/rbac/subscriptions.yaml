# What teams' subscriptions need. docs/subscriptions.md is the manual.
---
# Bind this to the service account that runs `keelwatch ingest` or `keelwatch run`.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: keelwatch-subscriptions
rules:
  - {apiGroups: [keelwatch.io], resources: [subscriptions], verbs: [list, watch]}
  - {apiGroups: [keelwatch.io], resources: [subscriptions/status], verbs: [patch]}
---
# Whoever has `edit` or `admin` in a namespace may subscribe there, but cannot write a status.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: keelwatch-subscriptions-edit
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [keelwatch.io]
    resources: [subscriptions]
    verbs: [create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: keelwatch-subscriptions-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - {apiGroups: [keelwatch.io], resources: [subscriptions], verbs: [get, list, watch]}
