//! List prices: the dated file that ships with wolfd, and the user's own on top. Nothing is guessed.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use wolf_protocol::Home;

use super::{BANDS, Tokens};
use crate::project::files;
use crate::text;
use crate::text::json;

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
    pub band: i64,
}

impl Prices {
    pub fn load(home: &Home) -> Self {
        let own_file = home.dir().join("prices.json");
        let read = || -> Result<_> {
            let Some(text) = files::read(&own_file)? else {
                return Ok(HashMap::new());
            };
            let list: List = serde_json::from_value(json::parse(&text)?)?;
            let mut thresholds = list.models.values().flat_map(|price| price.above.keys());
            ensure!(
                thresholds.all(|size| BANDS.contains(size)),
                "\"above\" takes only {BANDS:?}"
            );
            Ok(list
                .models
                .into_iter()
                .map(|(model, price)| (model.to_lowercase(), price))
                .collect())
        };
        let own = read().with_context(|| format!("{} is not used", own_file.display()));
        Self {
            problem: own.as_ref().err().map(|error| format!("{error:#}")),
            own: own.unwrap_or_default(),
            own_file,
        }
    }

    pub fn date(&self) -> &'static str {
        &LISTED.date
    }

    fn of_model(&self, model: &str) -> Option<&Price> {
        let exact = model.to_lowercase();
        let plain = || text::regex!(r"^.*/|-[0-9]{4}-?[0-9]{2}-?[0-9]{2}$").replace_all(&exact, "");
        let mut lists = [&self.own, &LISTED.models].into_iter().filter(|list| !list.is_empty());
        lists.find_map(|list| list.get(&exact).or_else(|| list.get(&*plain())))
    }

    /// In dollars. `None` unless every count that is not zero has its own rate.
    pub fn cost(&self, rate: Rate, tokens: &Tokens) -> Option<f64> {
        let standard = self.of_model(rate.model)?;
        let (mut price, mut factor) = (standard, 1e-6);
        for word in rate.tier.split_whitespace() {
            match (standard.tiers.get(word), standard.multipliers.get(word)) {
                (Some(tier), _) => price = tier,
                (None, multiplier) => factor *= multiplier?,
            }
        }
        if let Some((threshold, _)) = standard.above.range(..=rate.band).next_back() {
            price = price.above.get(threshold)?;
        }
        let rates = [
            price.input,
            price.cache_read,
            price.cache_write,
            price.cache_write_1h,
            price.output,
        ];
        let parts = tokens.counts().into_iter().zip(rates).filter(|&(count, _)| count > 0);
        parts
            .map(|(count, dollars)| Some(count as f64 * dollars? * factor))
            .sum()
    }
}
