apiVersion: v2
name: keelwatch
description: One alert per root cause, from Kubernetes events, object status and logs
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.25.0-0"
