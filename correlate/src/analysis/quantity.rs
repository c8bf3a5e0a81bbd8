//! Kubernetes quantities.

pub(crate) fn value(quantity: &str) -> Option<f64> {
    // Rust also reads `inf` and `NaN` as numbers.
    scaled(quantity).filter(|value| value.is_finite())
}

fn scaled(quantity: &str) -> Option<f64> {
    if let Ok(plain) = quantity.parse() {
        return Some(plain);
    }
    if let Some(thousandths) = quantity.strip_suffix('m') {
        return Some(thousandths.parse::<f64>().ok()? / 1000.0);
    }
    let (digits, base) = quantity.strip_suffix('i').map_or((quantity, 1000_f64), |rest| (rest, 1024.0));
    (1..).zip([['k', 'K'], ['M'; 2], ['G'; 2], ['T'; 2], ['P'; 2], ['E'; 2]]).find_map(|(power, suffix)| {
        Some(digits.strip_suffix(suffix)?.parse::<f64>().ok()? * base.powi(power))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_is_not_finite_is_no_quantity() {
        assert_eq!(["inf", "NaN", "infGi", "nanm", "1e308Ki"].map(super::value), [None; 5]);
    }

    #[test]
    fn quantities_are_binary_or_decimal() {
        let values = ["1Gi", "1G", "1.5Ki", "2k", "1e3", "250m", "lots"].map(super::value);
        assert_eq!(
            values,
            [Some(1_073_741_824.0), Some(1e9), Some(1536.0), Some(2000.0), Some(1000.0), Some(0.25), None]
        );
    }
}
