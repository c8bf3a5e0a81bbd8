//! Log lines in five styles, of about 200 bytes. One in fifty is an error, and nearly all of those are harmless.

use fastrand::Rng;

use super::faults::FAULTS;
use super::{NOUNS, VERBS, pick, time};

/// The healthy writers. Those after them have the `FAULTS`.
pub const HEALTHY: usize = 40;
/// How long the load lasts, whatever its size.
pub const MICROS: u64 = 1_200_000_000;
pub const LINES_PER_FAULT: u32 = 60;

/// What is reported as an error and needs no alert. The rules read the last two, and most others come close.
const ERRORS: &[&str] = &[
    "context canceled",
    "validation failed: quantity must be positive",
    "the object has been modified; please apply your changes to the latest version and try again",
    "duplicate key value violates unique constraint",
    "write: broken pipe",
    "client closed the connection before the response was sent",
    "token has expired",
    "rate limit reached, will retry in 200ms",
    "record not found",
    "failed to parse the request body: unexpected end of JSON input",
    "card declined by issuer",
    "lock is held by another worker, attempt 1 of 5",
    "pushing metrics: dial tcp 192.0.2.7:9091: connect: connection refused",
];
const AGENTS: &[&str] = &[
    "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
    "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 Safari/605.1.15",
    "okhttp/4.12.0",
    "Go-http-client/2.0",
];
const CITIES: &[&str] =
    &["Leeds", "Porto", "Lyon", "Turin", "Ghent", "Cork", "Basel", "Graz", "Bergen", "Malmö"];

pub struct Line {
    pub micros: u64,
    pub writer: usize,
    pub text: String,
}

/// The name of a writer's pod.
pub fn pod(writer: usize) -> String {
    writer.checked_sub(HEALTHY).map_or_else(|| format!("web-{writer}"), |fault| FAULTS[fault].name.to_owned())
}

pub fn generate(seed: u64, count: u32) -> impl Iterator<Item = Line> {
    let mut rng = Rng::with_seed(seed);
    let (mut writer, mut frames) = (0, 0_u8);
    (0..count).map(move |index| {
        let micros = MICROS * u64::from(index) / u64::from(count);
        let fault = (index % (count / LINES_PER_FAULT)) as usize;
        if let Some(planted) = FAULTS.get(fault) {
            let (at, name, message) = (time(micros), planted.name, planted.message);
            let text = format!(r#"time={at} level=error service={name} msg="{message}""#);
            return Line { micros, writer: HEALTHY + fault, text };
        }
        if frames > 0 {
            frames -= 1;
            return Line { micros, writer, text: frame(&mut rng) };
        }
        writer = rng.usize(..HEALTHY);
        let error = (rng.u8(..50) == 0).then(|| pick(&mut rng, ERRORS));
        if error.is_some() && writer % STYLES.len() == JAVA {
            frames = 12;
        }
        Line { micros, writer, text: line(&mut rng, writer, micros, error) }
    })
}

pub fn line(rng: &mut Rng, writer: usize, micros: u64, error: Option<&str>) -> String {
    let noun = pick(rng, NOUNS);
    let ordinary = format!("{noun} {} {} for {}", rng.u32(..900_000), pick(rng, VERBS), pick(rng, NOUNS));
    let entry = Entry {
        at: time(micros),
        failed: error.is_some(),
        noun,
        message: error.map_or(ordinary, |error| format!("{noun} was not {}: {error}", pick(rng, VERBS))),
        trace: format!("{:032x}", rng.u128(..)),
        millis: rng.u16(1..900),
    };
    STYLES[writer % STYLES.len()](rng, entry)
}

struct Entry {
    at: String,
    failed: bool,
    noun: &'static str,
    message: String,
    trace: String,
    millis: u16,
}

const STYLES: [fn(&mut Rng, Entry) -> String; 5] = [java, klog, logfmt, json, access];
const JAVA: usize = 0;

fn java(rng: &mut Rng, Entry { at, failed, noun, message, trace, millis }: Entry) -> String {
    let (level, thrown) = if failed { ("ERROR", "java.lang.IllegalStateException: ") } else { (" INFO", "") };
    let thread = rng.u8(1..200);
    format!(
        "{at} {level} 1 --- [http-nio-8080-exec-{thread}] [{trace}] com.example.shop.{noun}.RequestHandler : \
         {thrown}{message} in {millis} ms"
    )
}

fn frame(rng: &mut Rng) -> String {
    let (package, line) = (pick(rng, NOUNS), rng.u16(20..900));
    format!(
        "\tat com.example.shop.{package}.internal.Repository.invoke(Repository.java:{line}) ~[shop.jar:2.4.1]"
    )
}

fn klog(rng: &mut Rng, Entry { at, failed, noun, message, trace, millis }: Entry) -> String {
    let (level, clock, line) = (if failed { 'E' } else { 'I' }, &at[11..26], rng.u16(20..900));
    format!(
        "{level}0304 {clock}       1 {noun}_controller.go:{line}] \"{message}\" controller=\"{noun}\" \
         namespace=\"shop\" reconcileID=\"{trace}\" duration=\"{millis}ms\""
    )
}

fn logfmt(rng: &mut Rng, Entry { at, failed, noun, message, trace, millis }: Entry) -> String {
    let (level, line) = (if failed { "error" } else { "info" }, rng.u16(20..900));
    let credential =
        if rng.u8(..100) == 0 { format!(" api_key={:016x}", rng.u64(..)) } else { String::new() };
    format!(
        "ts={at} level={level} caller={noun}/handler.go:{line} msg=\"{message}\" trace_id={trace} \
         duration={millis}ms component=api{credential}"
    )
}

fn json(rng: &mut Rng, Entry { at, failed, noun, message, trace, millis }: Entry) -> String {
    let (level, city) = (if failed { "error" } else { "info" }, pick(rng, CITIES));
    format!(
        r#"{{"time":"{at}","level":"{level}","logger":"shop.{noun}","message":"{message}","city":"{city}","trace_id":"{trace}","elapsed_ms":{millis}}}"#
    )
}

fn access(rng: &mut Rng, Entry { at, failed, noun, trace, millis, .. }: Entry) -> String {
    let (status, clock, agent) = (if failed { 500 } else { 200 }, &at[11..19], pick(rng, AGENTS));
    let (host, id, bytes) = (rng.u8(2..), rng.u32(..900_000), rng.u16(..));
    format!(
        "10.244.3.{host} - - [04/Mar/2025:{clock} +0000] \"GET /api/v1/{noun}s/{id} HTTP/1.1\" {status} {bytes} \
         \"https://shop.example.com/{noun}s\" \"{agent}\" 0.{millis:03} {trace}"
    )
}
