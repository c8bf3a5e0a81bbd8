//! Prints what is read out of the files given, before any rule sees it. Nothing is redacted.

use keelwatch_paste::Reader;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut reader = Reader::default();
    for path in std::env::args().skip(1) {
        reader.add(&path, &std::fs::read(&path)?).map_err(|_| format!("{path} is not text"))?;
    }
    let reading = reader.finish();
    println!("at {}", reading.at);
    reading.listings.iter().for_each(|listing| println!("{listing:?}"));
    reading.objects.iter().for_each(|object| println!("{object}"));
    for log in &reading.logs {
        println!("{:?}{}", log.origin, if log.ended { ", ended" } else { "" });
        log.lines.iter().for_each(|line| println!("  {} {}", line.at, line.text));
    }
    Ok(())
}
