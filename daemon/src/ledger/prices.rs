//! List prices: the dated file that ships with wolfd, and the user's own on top. Nothing is guessed.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use serde::Deserialize;
use wolf_protocol::Home;

use super::tokens::Tokens;
use crate::error::Error;
use crate::project::files;
use crate::text;
use crate::text::json;

/// The context sizes above which some model costs more.
const BANDS: [i64; 4] = [100_000, 128_000, 200_000, 272_000];

static LISTED: LazyLock<List> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../packaging/prices/prices.json")).expect("the price list is valid")
});

#[derive(Default, Deserialize)]
struct List {
    #[serde(default)]
    date: String,
    models: HashMap<String, Price>,
}

/// In US dollars per million tokens.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Price {
    input: Option<f64>,
    cache_read: Option<f64>,
    cache_write: Option<f64>,
    cache_write_1h: Option<f64>,
    output: Option<f64>,
    /// By the context size above which they hold.
    above: BTreeMap<i64, Price>,
    tiers: HashMap<String, Price>,
    multipliers: HashMap<String, f64>,
}

pub struct Prices {
    own: HashMap<String, Price>,
    pub own_file: PathBuf,
    /// Why the user's file was not used.
    pub problem: Option<String>,
}

/// What a price depends on, other than the counts.
#[derive(Clone, Copy)]
pub struct Rate<'a> {
    pub model: &'a str,
    pub tier: &'a str,
    /// See [`band_of`].
    pub band: i64,
}

/// The largest size that matters to any price and that the context is over, or 0.
pub(super) fn band_of(context: i64) -> i64 {
    BANDS.into_iter().rfind(|&band| context > band).unwrap_or(0)
}

impl Price {
    fn of_tokens(&self, tokens: &Tokens, factor: f64) -> Option<f64> {
        let parts = [
            (tokens.input, self.input),
            (tokens.cache_read, self.cache_read),
            (tokens.write_5m, self.cache_write),
            (tokens.write_1h, self.cache_write_1h),
            (tokens.output, self.output),
        ];
        let used = parts.into_iter().filter(|&(count, _)| count > 0);
        used.map(|(count, dollars)| Some(count as f64 * dollars? * factor))
            .sum()
    }
}

/// By the model's name in lower case.
fn read_own(file: &Path) -> Result<HashMap<String, Price>> {
    let mut own = HashMap::new();
    let Some(text) = files::read(file)? else {
        return Ok(own);
    };
    let list: List = serde_json::from_value(json::parse(&text)?)?;
    for (model, price) in list.models {
        if !price.above.keys().all(|size| BANDS.contains(size)) {
            return Err(Error::config(format!("\"above\" takes only {BANDS:?}")).into());
        }
        own.insert(model.to_lowercase(), price);
    }
    Ok(own)
}

impl Prices {
    pub fn load(home: &Home) -> Self {
        let own_file = home.dir().join("prices.json");
        let (own, problem) = match read_own(&own_file) {
            Ok(own) => (own, None),
            Err(error) => (
                HashMap::new(),
                Some(format!("{} is not used: {error:#}", own_file.display())),
            ),
        };
        Self { own, own_file, problem }
    }

    pub fn date(&self) -> &'static str {
        &LISTED.date
    }

    fn of_model(&self, model: &str) -> Option<&Price> {
        let exact = model.to_lowercase();
        let provider_or_date = text::regex!(r"^.*/|-[0-9]{4}-?[0-9]{2}-?[0-9]{2}$");
        for list in [&self.own, &LISTED.models] {
            if list.is_empty() {
                continue;
            }
            let price = list
                .get(&exact)
                .or_else(|| list.get(&*provider_or_date.replace_all(&exact, "")));
            if price.is_some() {
                return price;
            }
        }
        None
    }

    /// In dollars. `None` unless every count that is not zero has its own rate.
    pub fn cost(&self, rate: Rate, tokens: &Tokens) -> Option<f64> {
        const PER_MILLION: f64 = 1e-6;
        let standard = self.of_model(rate.model)?;
        let mut price = standard;
        let mut factor = PER_MILLION;
        for word in rate.tier.split_whitespace() {
            match standard.tiers.get(word) {
                Some(tier) => price = tier,
                None => factor *= standard.multipliers.get(word)?,
            }
        }
        if let Some((threshold, _)) = standard.above.range(..=rate.band).next_back() {
            price = price.above.get(threshold)?;
        }
        price.of_tokens(tokens, factor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OWN: &str = r#"{"models": {"Mine": {
        "input": 2, "output": 10,
        "above": {"200000": {"input": 4}}, "tiers": {"batch": {"input": 1}}, "multipliers": {"us": 1.5}
    }}}"#;

    fn prices(own: &str) -> Prices {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join("prices.json"), own).unwrap();
        Prices::load(&Home::at(dir.path()))
    }

    fn cents(model: &str, tier: &str, tokens: Tokens) -> Option<i64> {
        let band = band_of(tokens.context());
        let dollars = prices(OWN).cost(Rate { model, tier, band }, &tokens)?;
        Some((dollars * 100.0).round() as i64)
    }

    fn input(count: i64) -> Tokens {
        Tokens::from_inclusive(count, 0, 0, 0)
    }

    #[test]
    fn a_model_is_found_without_its_provider_and_date() {
        assert_eq!(cents("cloud/MINE-2026-01-02", "", input(100_000)), Some(20));
    }

    #[test]
    fn tiers_multipliers_and_long_contexts_change_the_price() {
        assert_eq!(cents("mine", "batch us", input(100_000)), Some(15));
        assert_eq!(cents("mine", "", input(200_000)), Some(40));
        assert_eq!(cents("mine", "", input(250_000)), Some(100));
    }

    #[test]
    fn a_missing_model_tier_or_rate_gives_no_price_rather_than_a_guess() {
        assert_eq!(cents("mine-2", "", input(1)), None);
        assert_eq!(cents("mine", "fast", input(1)), None);
        assert_eq!(cents("mine", "batch", input(250_000)), None);
        assert_eq!(cents("mine", "", Tokens::from_inclusive(9, 5, 0, 0)), None);
    }

    #[test]
    fn an_own_list_with_an_unknown_threshold_is_not_used() {
        let prices = prices(&OWN.replace("200000", "5"));
        assert!(prices.own.is_empty());
        assert!(prices.problem.unwrap().contains("is not used: \"above\" takes only"));
    }
}
