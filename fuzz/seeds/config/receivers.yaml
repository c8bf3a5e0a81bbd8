notify:
  receivers:
    a:
      slack: {token: {env: T}, channel: "#a"}
      rate_limit: {messages: 5, per: 1s}
    b:
      email: {host: m.example, from: a@example.com, to: [b@example.com]}
  subscriptions:
    - {receivers: [a, b], topics: ["storage.*"], remind_every: 4h}
