# For compose.yaml beside it.
cluster: demo
bus:
  kafka:
    brokers: [kafka:9092]
rules:
  overrides:
    # A recording ends, which is no outage.
    keelwatch.source-silent: {enabled: false}
notify:
  first_day: false           # or the recording, which is old, would come as one summary
  receivers:
    screen:
      terminal: {}
    mail:
      email: {host: mailpit, port: 1025, tls: none, from: keelwatch@example.com, to: [oncall@example.com]}
console:
  listen: 0.0.0.0:8440
  token: {env: KEELWATCH_CONSOLE_TOKEN}
  url: http://localhost:8440
