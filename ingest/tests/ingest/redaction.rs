use std::borrow::Cow;

use keelwatch_ingest::Redactor;

/// Credentials are between « and ».
const CREDENTIALS: &[&str] = &[
    "dial postgres://shop:«s3cr3t»@db:5432/shop failed",
    "redis://:«p@ss»@cache:6379 and amqp://u:«a/b+c»@mq/",
    "open app:«p@ss:word»@tcp(db:3306)/shop",
    "jdbc:oracle:thin:scott/«tiger»@db:1521",
    "jdbc:mysql://db/shop?user=a&password=«x&1»&ssl=true",
    "Server=db;Uid=sa;Pwd=«Hunter;2!»;Encrypt=yes",
    "DB_PASSWORD=«&x(7q» API_TOKEN=«(7q!x» started",
    "host=db password='«two words»' dbname=shop",
    "Authorization: Bearer «abcdef»",
    r#"headers={"Authorization":["Basic «dXNlcjpwYXNz»"]}"#,
    "sent bearer «a1b2c3d4e5f6» to the proxy",
    "got «eyJhbGciOiJub25lIn0.eyJzdWIiOiJ4In0.c2ln» from the client",
    r#"level=info db_password="«a \"b\" c»" user=x"#,
    r#"{"apiKey": "«abc»", "password":«123456», "user":"x"}"#,
    r#"msg="body {\"client_secret\":\"«a\\\"b»\",\"id\":1}""#,
    "{'password': '«pässwörd»'}",
    "  password: «correct horse battery»",
    "config:\n  token: «abcdef»\n  user: x",
    "      MYSQL_ROOT_PASSWORD:  «changeme»",
    "connecting with password: «hunter»",
    "using token: «9f8e7d6c5b4a» for the call",
    "config {User:app Password:«hunter» Host:db}",
    "EnvVar{Name:DB_PASSWORD,Value:«hunter»,ValueFrom:nil,}",
    r#"[{"name":"API_TOKEN","value":"«abc»"}]"#,
    "run --db-password «hunter» --token=«abc.def» --verbose",
    r#"args ["--password","«hunter»","--port","1"]"#,
    "mysql -uroot -p«hunter» shop",
    "curl -s -u admin:«hunter» http://x",
    "CREATE USER app WITH PASSWORD '«hunter»';",
    "<password>«hunter»</password>",
    "AWS_SECRET_ACCESS_KEY=«abc/def+ghi» AccountKey=«YWJj==»;EndpointSuffix=x",
    "https://blob.example/x?sv=1&sig=«abcd%2Befgh»&se=2",
    "POST https://hooks.slack.com/services/«T0/B0/abc» failed",
    "key -----BEGIN RSA PRIVATE KEY-----«\\nMIIEow\\nAB==\\n»-----END RSA PRIVATE KEY-----",
    "cut -----BEGIN PRIVATE KEY-----«\nMIIEvQIBADANBgkqhkiG9w0B»",
];

const DIAGNOSTICS: &[&str] = &[
    r#"MountVolume.SetUp failed for volume "tls" : secret "db" not found"#,
    r#"failed to fetch anonymous token: Get "https://auth.example/token?scope=x": i/o timeout"#,
    "failed to fetch oauth token: unexpected status: 401 Unauthorized",
    "failed to fetch token: x509: certificate signed by unknown authority",
    r#"Get "https://auth.example/token": dial tcp 10.0.0.1:443: connection refused"#,
    r#"FATAL: password authentication failed for user "x""#,
    "Access denied for user 'a'@'10.0.0.1' (using password: YES)",
    "Error: couldn't find key password in Secret ns/name",
    r#""Error syncing" key="5815f887-f2d4-4f69-9da8-cd3ed74e963e" secret="shop/db-1""#,
    "failed to get secret: db-credentials-v2",
    "failed to read password: EOF",
    "invalid password: must be at least 8 characters",
    "open /etc/passwd: permission denied",
    "invalid bearer token, Token has expired",
    "basic authentication is not supported",
    r#"Www-Authenticate: Bearer realm="https://auth.example/token""#,
    "the flag --token is required",
    "pull https://registry:5000/base/app@sha256:0a1b2c3d failed",
    "pulling example/vault-token:1.2.3 and external-secret:v1",
    "DB_PASSWORD:  <set to the key 'password' in secret 'db'>  Optional: false",
    r#"{"automountServiceAccountToken":false,"secret":{"secretName":"db"},"password":""}"#,
    "PWD=/srv/app burstTokens=10 --token-file=/etc/t password= user=x",
    "EnvVar{Name:DB_PASSWORD,Value:,ValueFrom:&EnvVarSource{}}",
    "arn:aws:secretsmanager:eu-west-1:1:secret:prod-db-a1b2c3",
];

fn marked(case: &str) -> (String, String) {
    let parts = case.split(['«', '»']).enumerate();
    let expected = parts.map(|(index, part)| if index % 2 == 1 { "[redacted]" } else { part }).collect();
    (case.replace(['«', '»'], ""), expected)
}

fn wrong(cases: &[&str], input: impl Fn((String, String)) -> String) -> Vec<String> {
    let redact =
        |case: &&str| (Redactor::default().redact(&input(marked(case))).into_owned(), marked(case).1);
    cases.iter().map(redact).filter(|(got, expected)| got != expected).map(|(got, _)| got).collect()
}

#[test]
fn credentials_go_and_the_rest_of_the_text_stays() {
    assert_eq!(wrong(CREDENTIALS, |(text, _)| text), [""; 0]);
}

#[test]
fn redacting_twice_changes_nothing() {
    assert_eq!(wrong(CREDENTIALS, |(_, redacted)| redacted), [""; 0]);
}

#[test]
fn ordinary_diagnostics_are_untouched() {
    assert_eq!(wrong(DIAGNOSTICS, |(text, _)| text), [""; 0]);
}

#[test]
fn keys_are_known_by_their_prefix() {
    // Put together here, so that no scanner takes this file for a leak.
    for (prefix, length) in [("AKIA", 16), ("AIza", 35), ("xoxb-", 24), ("ghp_", 36), ("glpat-", 20)] {
        let text = format!("rejected {prefix}{} today", &"A1".repeat(20)[..length]);
        assert_eq!(Redactor::default().redact(&text), "rejected [redacted] today");
    }
}

#[test]
fn a_value_too_long_to_be_a_word_goes_whole() {
    assert_eq!(Redactor::default().redact(&"token:".repeat(1000)), "token:[redacted]");
}

#[test]
fn a_clean_line_is_not_copied() {
    assert!(matches!(Redactor::default().redact("GET /cart 200"), Cow::Borrowed(_)));
}

#[test]
fn a_users_pattern_removes_its_match_or_its_secret_group() {
    let redactor = Redactor::new([r"\d{4}-\d{4}", r"pin (?<secret>\S+)"].map(|p| p.parse().unwrap()).into());
    assert_eq!(redactor.redact("card 1234-5678 pin 99 ok"), "card [redacted] pin [redacted] ok");
    assert_eq!(redactor.redact("pin [redacted] ok"), "pin [redacted] ok");
}

#[test]
fn a_text_cut_anywhere_around_wide_characters_keeps_them_outside_the_credential() {
    for case in CREDENTIALS {
        let text = marked(case).0;
        for (cut, _) in text.char_indices() {
            let text = format!("✓ {}é", &text[..cut]);
            assert!(Redactor::default().redact(&text).starts_with("✓ "), "{text}");
        }
    }
}

#[test]
fn what_a_mark_uncovers_is_redacted_at_once() {
    let redacted = Redactor::default().redact("Authorization: aBcDeFgH1jKlMn madeUp0123456789 was refused");
    assert_eq!(redacted, "Authorization: [redacted] [redacted] was refused");
}
