notify:
  receivers:
    c:
      webhook: {url: "https://h.example", body: {text: "{{ title }}"}}
  links:
    - {name: R, url: "https://w.example/{{ signature }}"}
