shared:
  ok: &ok [{from: condition, kind: Node, type: Ready, status: "True"}]
rules:
  - name: a.b
    title: t
    when: [{from: event, reason: Failed}]
    without: {when: *ok, within: 1m}
    explains: [{signature: [node.not-ready], via: node, began_within: 2m}]
    cases:
      - fires: it does
        given: [{at: 5s, on: Node/n, journal: x}]
        expect: {incidents: 1}
