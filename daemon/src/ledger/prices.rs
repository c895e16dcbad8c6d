//! List prices: the dated file that ships with wolfd, and the user's own on top. Nothing is guessed.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use wolf_protocol::Home;

use super::model_names;
use super::tokens::Tokens;
use crate::project::files;
use crate::text::json;

/// The context sizes above which some model costs more.
const BANDS: [i64; 4] = [100_000, 128_000, 200_000, 272_000];

const PER_MILLION: f64 = 1e-6;
const LARGEST_RATE: f64 = 1e6;
const MOST_LOOKED_UP: usize = 256;
/// In the daemon's folder.
pub const OWN_FILE: &str = "prices.json";

/// A person uses a few of its models, so each price is parsed only when it is needed.
static LISTED: LazyLock<List> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../packaging/prices/prices.json")).expect("the price list is valid")
});

#[derive(Deserialize)]
struct List<'a> {
    date: &'a str,
    models: HashMap<&'a str, &'a RawValue>,
}

#[derive(Deserialize)]
struct OwnList {
    models: BTreeMap<String, Value>,
}

/// In US dollars per million tokens.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object of rates")]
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
    /// By [`model_names::spelling`].
    own: HashMap<String, Price>,
    pub own_file: PathBuf,
    /// What of the user's file is not used, and why.
    pub problems: Vec<String>,
    /// By the name in the log.
    looked_up: Mutex<foldhash::HashMap<String, Option<Price>>>,
}

/// What keeps a request from having a price.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Missing {
    Model,
    Tier(String),
    /// A rate, or the rates for long contexts, by the keys that lead to it in the model's entry.
    Rate(String),
}

impl fmt::Display for Missing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Model => write!(out, "no usable entry"),
            Self::Tier(tier) => write!(out, "no {tier:?} in \"tiers\" or \"multipliers\""),
            Self::Rate(key) => write!(out, "no {key:?} rate"),
        }
    }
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
    /// In the order of the fields of [`Tokens`].
    fn rates(&self) -> [(&'static str, Option<f64>); 5] {
        [
            ("input", self.input),
            ("cache_read", self.cache_read),
            ("cache_write", self.cache_write),
            ("cache_write_1h", self.cache_write_1h),
            ("output", self.output),
        ]
    }

    fn cost(&self, rate: Rate, tokens: &Tokens) -> Result<f64, Vec<Missing>> {
        let mut price = self;
        let mut path = String::new();
        let mut factor = PER_MILLION;
        for word in rate.tier.split_whitespace() {
            match (self.tiers.get(word), self.multipliers.get(word)) {
                (Some(tier), _) => (price, path) = (tier, format!("tiers.{word}.")),
                (None, Some(multiplier)) => factor *= multiplier,
                (None, None) => return Err(vec![Missing::Tier(word.to_owned())]),
            }
        }
        if let Some((&threshold, _)) = self.above.range(..=rate.band).next_back() {
            path += &format!("above.{threshold}");
            price = price
                .above
                .get(&threshold)
                .ok_or_else(|| vec![Missing::Rate(path.clone())])?;
            path += ".";
        }

        let mut dollars = 0.0;
        let mut missing = Vec::new();
        for (count, (key, per_million)) in tokens.counts().into_iter().zip(price.rates()) {
            match per_million {
                Some(per_million) => dollars += count as f64 * per_million * factor,
                None if count > 0 => missing.push(Missing::Rate(format!("{path}{key}"))),
                None => {}
            }
        }
        if missing.is_empty() { Ok(dollars) } else { Err(missing) }
    }

    fn has_no_rates(&self) -> bool {
        self.rates().iter().all(|(_, rate)| rate.is_none())
    }

    fn with_extras_of(mut self, other: Self) -> Self {
        self.above.extend(other.above);
        self.tiers.extend(other.tiers);
        self.multipliers.extend(other.multipliers);
        self
    }

    fn check(&self) -> Result<()> {
        let rates = self.rates().map(|(key, rate)| (key, rate.unwrap_or(0.0)));
        let multipliers = self.multipliers.iter().map(|(key, &factor)| (key.as_str(), factor));
        for (key, number) in rates.into_iter().chain(multipliers) {
            ensure!(number >= 0.0, "{key:?} is negative ({number}), so write 0 or more");
            ensure!(
                number <= LARGEST_RATE,
                "{key:?} is over {LARGEST_RATE}, which no price is"
            );
        }
        let has_known_bands = self.above.keys().all(|size| BANDS.contains(size));
        ensure!(has_known_bands, "\"above\" takes only {BANDS:?}");
        self.above.values().chain(self.tiers.values()).try_for_each(Self::check)
    }

    fn checked(written: Value) -> Result<Self> {
        let price: Self = serde_json::from_value(written)?;
        price.check()?;
        Ok(price)
    }
}

fn read_own(file: &Path) -> Result<BTreeMap<String, Value>> {
    let Some(text) = files::read(file)? else {
        return Ok(BTreeMap::new());
    };
    let list: OwnList = serde_json::from_value(json::parse(&text)?).context("put the prices under \"models\"")?;
    Ok(list.models)
}

impl Prices {
    /// A mistake in one of the user's prices does not undo the others.
    pub fn load(home: &Home) -> Self {
        let own_file = home.dir().join(OWN_FILE);
        let file = own_file.display();
        let mut problems = Vec::new();
        let written = read_own(&own_file).unwrap_or_else(|error| {
            problems.push(format!("{file} is not used: {error:#}"));
            BTreeMap::new()
        });
        let mut own = HashMap::new();
        for (model, price) in written {
            match Price::checked(price) {
                Ok(price) => _ = own.insert(model_names::spelling(&model), price),
                Err(error) => problems.push(format!("The price of {model:?} in {file} is not used: {error:#}")),
            }
        }
        Self {
            own,
            own_file,
            problems,
            looked_up: Mutex::default(),
        }
    }

    pub fn date(&self) -> &'static str {
        LISTED.date
    }

    fn look_up(&self, model: &str) -> Option<Price> {
        let listed = |name: &str| -> Option<Price> {
            Some(serde_json::from_str(LISTED.models.get(name)?.get()).expect("it is a price"))
        };
        // Most names stand in the list as they are, and then need none of the patterns for other spellings.
        if self.own.is_empty()
            && let Some(price) = listed(model)
        {
            return Some(price);
        }
        let names = model_names::candidates(model);
        let own = names.iter().find_map(|name| self.own.get(name).cloned());
        let listed = names.iter().find_map(|name| listed(name));
        match (own, listed) {
            (Some(own), Some(listed)) if own.has_no_rates() => Some(listed.with_extras_of(own)),
            (own, listed) => own.or(listed),
        }
    }

    /// In dollars, if every count that is not zero has its own rate.
    pub fn cost_or_missing(&self, rate: Rate, tokens: &Tokens) -> Result<f64, Vec<Missing>> {
        let cost_at = |price: &Option<Price>| match price {
            Some(price) => price.cost(rate, tokens),
            None => Err(vec![Missing::Model]),
        };
        let mut looked_up = self.looked_up.lock();
        if let Some(price) = looked_up.get(rate.model) {
            return cost_at(price);
        }
        if looked_up.len() >= MOST_LOOKED_UP {
            looked_up.clear();
        }
        cost_at(
            looked_up
                .entry(rate.model.to_owned())
                .or_insert(self.look_up(rate.model)),
        )
    }

    pub fn cost(&self, rate: Rate, tokens: &Tokens) -> Option<f64> {
        self.cost_or_missing(rate, tokens).ok()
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
    fn every_rate_that_is_missing_is_named() {
        let rate = Rate {
            model: "mine",
            tier: "",
            band: 0,
        };
        let missing = prices(OWN).cost_or_missing(rate, &Tokens::from_inclusive(9, 5, 1, 1));
        assert_eq!(
            missing,
            Err(["cache_read", "cache_write"]
                .map(|key| Missing::Rate(key.to_owned()))
                .into())
        );
    }

    #[test]
    fn a_missing_rate_of_a_tier_or_a_size_is_named_by_all_its_keys() {
        let missing = |tier, band| {
            let rate = Rate {
                model: "mine",
                tier,
                band,
            };
            let outcome = prices(OWN).cost_or_missing(rate, &Tokens::from_inclusive(1, 0, 0, 1));
            outcome.unwrap_err()[0].to_string()
        };
        assert_eq!(missing("", 200_000), r#"no "above.200000.output" rate"#);
        assert_eq!(missing("batch", 200_000), r#"no "tiers.batch.above.200000" rate"#);
    }

    #[test]
    fn a_price_with_a_mistake_is_named_and_the_others_still_hold() {
        for (right, wrong, named) in [
            ("200000", "5", "\"above\" takes only"),
            ("\"output\": 10", "\"output\": -10", "\"output\" is negative"),
            ("{\"input\": 4}", "{\"input\": -4}", "\"input\" is negative"),
            ("{\"input\": 1}", "{\"input\": -1}", "\"input\" is negative"),
            ("1.5", "-1.5", "\"us\" is negative"),
            ("\"output\"", "\"outptu\"", "unknown field `outptu`"),
        ] {
            let with_another = OWN.replace("\"Mine\"", "\"free\": {\"input\": 0}, \"Mine\"");
            let prices = prices(&with_another.replace(right, wrong));
            assert_eq!(Vec::from_iter(prices.own.keys()), ["free"]);
            let problem = &prices.problems[0];
            assert!(problem.contains("\"Mine\"") && problem.contains(named), "{problem}");
        }
    }

    #[test]
    fn an_entry_without_rates_adds_to_the_listed_one() {
        let prices = prices(r#"{"models": {"claude-sonnet-4.6": {"multipliers": {"fast": 3}}}}"#);
        let cents = |tier| {
            let rate = Rate {
                model: "claude-sonnet-4-6",
                tier,
                band: 0,
            };
            (prices.cost(rate, &input(100_000)).unwrap() * 100.0).round()
        };
        assert_eq!(["", "us", "fast"].map(cents), [30.0, 33.0, 90.0]);
    }

    #[test]
    fn the_default_model_and_retired_ones_are_listed() {
        let cents_of = |model| cents(model, "", input(100_000));
        assert_eq!(cents_of("claude-opus-5-6[1m]"), Some(40));
        assert_eq!(cents_of("claude-opus-4-1-20250805"), Some(150));
        assert_eq!(cents_of("us.anthropic.claude-3-5-haiku-20241022-v1:0"), Some(8));
    }

    #[test]
    fn every_listed_price_is_sound_and_stands_under_the_spelling_that_is_looked_up() {
        for (&model, price) in &LISTED.models {
            Price::checked(serde_json::from_str(price.get()).unwrap()).unwrap();
            assert_eq!(model_names::spelling(model), model);
        }
    }
}
