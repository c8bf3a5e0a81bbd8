brokers: [kafka:9093, "[::1]"]
ingest:
  namespaces: {include: ["team-*"], exclude: [x]}
  redact: ['id=(?<secret>\S+)']
  logs:
  node: {backlog: 1h 30m}
agents:
  listen: 127.0.0.1:7420
  url: https://k.example
  token: {env: T}
rules:
  overrides:
    "image.*": {settle: 1m}
