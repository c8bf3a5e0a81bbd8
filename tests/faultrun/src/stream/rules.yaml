# Each of these opens on one record and resolves on one other, so losing either changes the result.
rules:
  - name: shop.payments-declined
    when:
      - {from: log, container: checkout, text: gateway declines every card}
    settle: 5s
    clears: {when: told, for: 10s, on: [{from: log, container: checkout, text: gateway accepts cards again}]}
    title: "{workload} cannot take payments"

  - name: shop.backup-failed
    when:
      - {from: event, reason: BackupFailed}
    settle: 5s
    clears: {when: told, for: 10s, on: [{from: event, reason: BackupSucceeded}]}
    title: "{workload} has no backup"
