rules:
  - name: shop.declined/card
    title: "{count:card} declined at {bank|a bank}"
    when:
      - {from: log, container: 'pay-*', text: 'no (?<bank>\w+) (?<n>\d+)'}
    where: [n >= 3]
    count: {times: 2, within: 5m}
    clears: {when: quiet, for: 2h}
    advice: |
      $ kubectl logs {bank} {{x}}
