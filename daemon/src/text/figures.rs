//! Money and large numbers, as a person reads them.

/// A small amount keeps its digits.
pub fn dollars(amount: f64) -> String {
    let decimals = if amount != 0.0 && amount.abs() < 0.09995 { 4 } else { 2 };
    let sign = if amount < 0.0 { "-" } else { "" };
    format!("{sign}${:.decimals$}", amount.abs())
}

/// For a glance: to the cent, or to two figures below five cents.
pub fn cents(amount: f64) -> String {
    format!("${amount:.*}", decimals_for_a_glance(amount))
}

/// The same for a lower bound, which is never rounded up.
pub fn cents_at_least(amount: f64) -> String {
    const ROUNDING_ERROR: f64 = 1e-9;
    let amount = amount + ROUNDING_ERROR;
    let scale = 10_f64.powi(decimals_for_a_glance(amount) as i32);
    cents((amount * scale).floor() / scale)
}

fn decimals_for_a_glance(amount: f64) -> usize {
    match amount {
        0.05.. => 2,
        0.01.. => 3,
        _ => 4,
    }
}

/// "950", "23k", "1.05M".
pub fn in_short(number: i64) -> String {
    match number {
        ..1000 => number.to_string(),
        1000..999_500 => format!("{}k", (number + 500) / 1000),
        _ => format!("{:.2}M", number as f64 / 1e6),
    }
}

pub fn thousands(number: i64) -> String {
    let sign = if number < 0 { "-" } else { "" };
    format!("{sign}{}", indicatif::HumanCount(number.unsigned_abs()))
}

/// As [`count`] for a regular noun, with the thousands grouped.
pub fn counted(number: i64, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", thousands(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lower_bound_is_never_rounded_up() {
        let bounds = [0.079, 0.4 * 0.2, 0.0259, 0.006].map(cents_at_least);
        assert_eq!(bounds, ["$0.07", "$0.08", "$0.025", "$0.0060"]);
    }

    #[test]
    fn a_short_number_never_says_a_thousand_k() {
        assert_eq!(
            [999, 1000, 999_499, 999_500].map(in_short),
            ["999", "1k", "999k", "1.00M"]
        );
    }
}
