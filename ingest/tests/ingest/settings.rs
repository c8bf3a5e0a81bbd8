use keelwatch_ingest::Settings;

fn refusal(yaml: &str) -> String {
    let settings = keelwatch_settings::parse::<Settings>("k.yaml", yaml);
    settings.and_then(|settings| settings.check("k.yaml")).unwrap_err().to_string()
}

#[test]
fn mistakes_are_refused_with_their_line() {
    for (yaml, start) in [
        ("logs:\n  max_stream: 1", "k.yaml:2: unknown key `max_stream`; did you mean `max_streams`?"),
        ("namespaces:\n  include:\n    - a, b", "k.yaml:3: `a, b` is not a namespace name"),
        ("namespaces:\n  include: [dev-1]\n  exclude: ['dev-*']", "k.yaml:2: `dev-1` is both"),
        ("lease:\n  duration: 2s", "k.yaml:2: a Lease cannot last `2s`; give whole seconds"),
        ("lease:\n  duration: 10500ms", "k.yaml:2: a Lease cannot last"),
        ("lease:\n  name: ../pods", "k.yaml:2: `../pods` is not a Lease's name"),
        ("lease:\n  namespace: Ops", "k.yaml:2: `Ops` is not a namespace name"),
        ("redact:\n  - 'x*'", "k.yaml:2: `x*` matches an empty text"),
        ("redact:\n  - '('", "k.yaml:2: `(` is not a valid regular expression"),
    ] {
        assert!(refusal(yaml).starts_with(start), "{}", refusal(yaml));
    }
}

#[test]
fn label_values_need_no_quotes() {
    let settings: Settings =
        keelwatch_settings::parse("k.yaml", "labels: {include: {a: true, b: 2}}").unwrap();
    assert!(settings.labels.include["a"].matches("true") && settings.labels.include["b"].matches("2"));
}
