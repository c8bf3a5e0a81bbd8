//! Whether one name is likely a slip for another.

/// Shorter names differ by one letter on purpose.
const SHORTEST: usize = 4;

pub(super) fn resembles(one: &str, other: &str) -> bool {
    let letters = |name: &str| name.replace(['-', '_', '.'], "").to_lowercase();
    let (one, other) = (letters(one), letters(other));
    let (short, long) = if one.len() <= other.len() { (one, other) } else { (other, one) };
    let slips = if short.len() > 2 * SHORTEST { 2 } else { 1 };
    short == long
        || (short.len() >= SHORTEST
            && (long.starts_with(&short)
                || long.ends_with(&short)
                || (long.len() - short.len() <= slips && strsim::osa_distance(&short, &long) <= slips)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn slips_resemble_and_neighbours_do_not() {
        for (one, other, expected) in [
            ("price-list", "price_list", true),
            ("ledger", "legder", true),
            ("ledger", "ledger-old", true),
            ("postgres", "my-postgres", true),
            ("db", "dc", false),
            ("billing-service", "booking-service", false),
            ("order-mongo", "order-service", false),
        ] {
            assert_eq!(super::resembles(one, other), expected, "{one} {other}");
        }
    }
}
