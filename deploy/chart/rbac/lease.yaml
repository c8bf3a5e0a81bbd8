# What `ingest.lease.enabled` needs. docs/ingest.md is the manual.
# Apply it in the Lease's namespace, and bind it to the service account that runs `keelwatch ingest` or `keelwatch run`.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: keelwatch-lease
rules:
  # Kubernetes cannot limit `create` by name.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [keelwatch-ingest], verbs: [get, update]}
