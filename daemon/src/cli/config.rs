//! `wolfctl config`.

use anyhow::{Result, bail};
use serde_json::Value;

use super::invocation::Invocation;
use super::{format, output, person};
use crate::app::settings::{self, Change, Changed, Entry, Listing, Outcome, Place, Places, Source};
use crate::error::{self, Error, Kind};
use crate::project::Project;
use crate::text::clip;

const WIDEST_VALUE: usize = 48;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show every setting, with its value and where that comes from
    List,
    /// Show one setting, or those of a section
    #[command(after_help = "Examples:\n  wolfctl config get visibility.mode\n  wolfctl config get bash.governor")]
    Get {
        key: String,
        /// Print only the value
        #[arg(long)]
        bare: bool,
    },
    /// Check a value and save it, by default for you alone in this project
    #[command(
        after_help = "Examples:\n  wolfctl config set visibility.mode verbose\n  wolfctl config set --project anatomy.exclude_patterns dist '*.snap'\n  wolfctl config set budget.daily_usd 20\n\nA change that weakens trust or lifts an approved block needs a person at a terminal."
    )]
    Set {
        key: String,
        /// One value; for a list, one to an argument
        #[arg(required = true, allow_negative_numbers = true)]
        value: Vec<String>,
        #[command(flatten)]
        layer: Layer,
    },
    /// Remove a value, so that the next one down applies
    Unset {
        key: String,
        #[command(flatten)]
        layer: Layer,
    },
    /// Print the JSON Schema of .wolf/config.json
    Schema {
        /// Print that of the user's settings.json
        #[arg(long)]
        user: bool,
    },
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Layer {
    /// Yours alone, for this project (the default)
    #[arg(long, alias = "local")]
    personal: bool,
    /// The team's, in .wolf/config.json
    #[arg(long, alias = "shared")]
    project: bool,
    /// Yours alone, for all projects
    #[arg(long, aliases = ["global", "all"])]
    user: bool,
}

impl Layer {
    fn place(&self) -> Option<Place> {
        if self.personal {
            Some(Place::Personal)
        } else if self.project {
            Some(Place::Project)
        } else if self.user {
            Some(Place::User)
        } else {
            None
        }
    }
}

pub fn run(invocation: &Invocation, command: Command) -> Result<()> {
    let project = project_if_any(invocation)?;
    let places = &Places::new(&invocation.home, project.as_ref());
    match command {
        Command::List => show_table(invocation, &places.list()),
        Command::Get { key, bare } => get(invocation, places, short_name(&key), bare),
        Command::Set { key, value, layer } => {
            let change = Change::set(places, short_name(&key), &value, layer.place())?;
            let changed = apply(invocation, places, &change)?;
            invocation.show(&changed, |changed| after_set(changed).join("\n"))
        }
        Command::Unset { key, layer } => {
            let change = Change::unset(places, short_name(&key), layer.place())?;
            let changed = apply(invocation, places, &change)?;
            invocation.show(&changed, |changed| after_unset(&key, changed).join("\n"))
        }
        Command::Schema { user: true } => output::print(format!("{:#}", settings::user_schema())),
        Command::Schema { user: false } => output::print(format!("{:#}", settings::project_schema())),
    }
}

fn project_if_any(invocation: &Invocation) -> Result<Option<Project>> {
    match invocation.project() {
        Ok(project) => Ok(Some(project)),
        Err(error) if error::kind_of(&error) == Kind::Usage => Ok(None),
        Err(error) => Err(error),
    }
}

/// People copy a key from the file, where it sits under this section.
fn short_name(key: &str) -> &str {
    key.strip_prefix("openwolf.").unwrap_or(key)
}

fn get(invocation: &Invocation, places: &Places, name: &str, bare: bool) -> Result<()> {
    let listing = places.get(name)?;
    let Some(entry) = listing.settings.iter().find(|entry| entry.key == name) else {
        if bare {
            bail!(Error::usage(format!("{name} is a section")).hint("Name one key, or leave out --bare."));
        }
        return show_table(invocation, &listing);
    };
    listing.problems.iter().for_each(output::warn);
    invocation.show(entry, |entry| match &entry.value {
        Value::Null if bare => String::new(),
        value if bare => in_words(value),
        _ => with_source(entry),
    })
}

fn show_table(invocation: &Invocation, listing: &Listing) -> Result<()> {
    listing.problems.iter().for_each(output::warn);
    invocation.show(listing, |listing| {
        let row = |entry: &Entry| {
            let value = clip(&in_words(&entry.value), WIDEST_VALUE).into_owned();
            [entry.key.clone(), value, format::word(&entry.source)]
        };
        let table = format::table(["Key", "Value", "Source"], 3, listing.settings.iter().map(row));
        let mut files = Vec::new();
        for entry in &listing.settings {
            if let Some(file) = &entry.file {
                files.push(format!("{}: {}", format::word(&entry.source), file.display()));
            }
        }
        files.sort();
        files.dedup();
        format!("{table}\n\n{}", files.join("\n"))
    })
}

fn apply(invocation: &Invocation, places: &Places, change: &Change) -> Result<Changed> {
    let mut agreed = None;
    loop {
        match change.apply(places, agreed)? {
            Outcome::Done(changed) => {
                if changed.changed {
                    invocation.reload();
                }
                changed.problems.iter().for_each(output::warn);
                return Ok(*changed);
            }
            Outcome::NeedsPerson(loss) => {
                person::ensure_present_for(&format!("nothing was changed, because a change that {loss}"))?;
                if !person::agrees(&format!("This {loss}. Go on?"))? {
                    bail!(Error::usage("nothing was changed"));
                }
                agreed = Some(loss);
            }
        }
    }
}

fn after_set(changed: &Changed) -> Vec<String> {
    let place = place_of(changed);
    let mut lines = vec![if changed.changed {
        format!("Saved in {place}.")
    } else {
        format!("It was already so in {place}.")
    }];
    if let Some(entry) = &changed.setting {
        let linking = if entry.source == changed.layer {
            "is"
        } else {
            "is still"
        };
        lines.push(format!("{} {linking} {}.", entry.key, with_source(entry)));
    }
    lines.extend(changed.notes.iter().cloned());
    lines
}

fn after_unset(key: &str, changed: &Changed) -> Vec<String> {
    let place = place_of(changed);
    let mut lines = vec![if changed.changed {
        format!("Removed {key} from {place}.")
    } else {
        format!("{key} was not set in {place}.")
    }];
    if let Some(entry) = &changed.setting {
        lines.push(format!("It is {}.", with_source(entry)));
        if !changed.changed && entry.file.is_some() {
            lines.push(format!("Add --{} to remove that.", format::word(&entry.source)));
        }
    }
    lines.extend(changed.notes.iter().cloned());
    lines
}

fn place_of(changed: &Changed) -> &'static str {
    match changed.layer {
        Source::Project => ".wolf/config.json, which the team shares",
        Source::Personal => "your personal settings for this project",
        _ => "your user settings, for all projects",
    }
}

fn with_source(entry: &Entry) -> String {
    format!("{} ({})", in_words(&entry.value), format::word(&entry.source))
}

fn in_words(value: &Value) -> String {
    match value {
        Value::Null => "none".to_owned(),
        Value::String(word) => word.clone(),
        other => other.to_string(),
    }
}
