//! `anatomy-index.json` and `anatomy.md`, in OpenWolf's shape.
//!
//! They travel in git, so they change as little as they can: an entry whose hash holds is left exactly
//! as it is, and nothing is written unless some entry changed.

mod markdown;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::index::{Entry, Index, Symbol};
use super::scan;
use crate::project::{Project, files};
use crate::syntax::Kind;
use crate::text;

pub const JSON_FILE: &str = ".wolf/anatomy-index.json";
pub const MARKDOWN_FILE: &str = ".wolf/anatomy.md";
const SYMBOLS_FROM_TOKENS: i64 = 500;
const SKELETON_FROM_TOKENS: i64 = 2000;

type Fields = Map<String, Value>;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Document {
    version: u32,
    meta: Fields,
    files: BTreeMap<String, Fields>,
    /// Hand-written lines of `anatomy.md`: above the first section, and by section.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    preamble: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    raw_lines: BTreeMap<String, Vec<String>>,
    #[serde(flatten)]
    unknown: Fields,
}

fn string<'a>(fields: &'a Fields, key: &str) -> &'a str {
    fields.get(key).and_then(Value::as_str).unwrap_or_default()
}

fn set(fields: &mut Fields, object: Value) {
    if let Value::Object(more) = object {
        fields.extend(more);
    }
}

/// `generated` marks the description that a scan wrote, so that any other is known to be a person's.
fn mark_of(description: &str) -> String {
    text::short_hash(description)[..8].to_owned()
}

fn is_by_hand(entry: &Fields) -> bool {
    let description = string(entry, "description");
    let differs = entry.contains_key("generated") && string(entry, "generated") != mark_of(description);
    !description.is_empty() && (differs || string(entry, "source") == "md-import")
}

struct Loaded {
    texts: [Option<String>; 2],
    /// As the JSON file has it.
    stored: Document,
    /// With the hand edits of the Markdown file taken in.
    edited: Document,
}

fn load(project: &Project) -> Result<Loaded> {
    let read = |name: &str| {
        let text = project.read(name)?;
        ensure!(
            !text.as_deref().is_some_and(text::has_conflict_markers),
            "{name} has a merge conflict"
        );
        Ok(text)
    };
    let texts = [read(JSON_FILE)?, read(MARKDOWN_FILE)?];
    let json = texts[0]
        .as_deref()
        .map(text::without_bom)
        .filter(|json| !json.trim().is_empty());
    let stored: Document = json
        .map(serde_json::from_str)
        .transpose()
        .with_context(|| format!("{JSON_FILE} is not valid"))?
        .unwrap_or_default();
    let mut edited = stored.clone();
    if let Some(text) = texts[1]
        .as_deref()
        .filter(|text| text::sha256(text) != string(&stored.meta, "renderedHash"))
    {
        markdown::take_in(text, &mut edited);
    }
    Ok(Loaded { texts, stored, edited })
}

/// Why the two files are not being kept up to date, if they are not.
pub fn problem(project: &Project) -> Option<String> {
    load(project)
        .err()
        .map(|error| format!("{error:#}. Mend or delete it, then run `wolfctl scan`."))
}

/// By path. `None` while the files cannot be read.
pub fn hand_descriptions(project: &Project) -> Option<BTreeMap<String, String>> {
    let entries = load(project)
        .ok()?
        .edited
        .files
        .into_iter()
        .filter(|(_, entry)| is_by_hand(entry));
    Some(
        entries
            .map(|(path, entry)| (path, text::one_line(string(&entry, "description"))))
            .collect(),
    )
}

/// OpenWolf does not mark the descriptions that a person edited. Its own quote the file, count things or are
/// stock labels. Any other with several words from elsewhere is marked as a person's, and counted.
pub fn claim_descriptions(root: &std::path::Path, text: &str, claimed: &mut usize) -> Result<String> {
    let is_foreign = |path: &str, entry: &Fields| {
        let content = files::read(&files::confine(root, path).ok()?).ok()??;
        let known = format!("{path} {content}").to_lowercase();
        let words = string(entry, "description").split(|c: char| !c.is_alphanumeric());
        let foreign = words.filter(|word| !known.contains(&word.to_lowercase())).count();
        let stock = text::regex!(
            r"\b[0-9]+ (more|fields|methods|endpoints|rules|vars|tables|cols)|\.\.\.$|^(Exports|Declares) |^\S+( \S+)? (configuration|manifest|documentation|checksums|router|store|rules|lock)$|build tasks$"
        );
        Some(
            foreign >= 2
                && !stock.is_match(string(entry, "description"))
                && text::short_hash(&content) == string(entry, "hash"),
        )
    };
    crate::text::json::edit(text, |document| {
        for file in document
            .object_value("files")
            .iter()
            .flat_map(|files| files.properties())
        {
            let path = file
                .name()
                .and_then(|name| name.decoded_value().ok())
                .unwrap_or_default();
            if let (Some(object), Some(Value::Object(entry))) = (
                file.object_value(),
                file.value().and_then(|value| value.to_serde_value()),
            ) && (is_by_hand(&entry) || !entry.contains_key("generated") && is_foreign(&path, &entry) == Some(true))
            {
                crate::text::json::set(&object, "source", &"md-import".into());
                *claimed += 1;
            }
        }
        Ok(())
    })
}

pub fn write(index: &Index, project: &Project, now: Timestamp) -> Result<()> {
    let _lock = project.lock_files()?;
    let Loaded {
        texts,
        stored,
        edited: mut document,
    } = load(project)?;
    let now = format!("{now:.3}");
    let mut previous = std::mem::take(&mut document.files);

    // Files that are listed stay listed, so that a shift in importance causes no churn.
    let mut entries = index.select("1", [])?;
    let precedence = |entry: &Entry| {
        previous
            .get(&entry.path)
            .map_or(2, |listed| u8::from(!is_by_hand(listed)))
    };
    entries.sort_by_cached_key(|entry| {
        (
            precedence(entry),
            std::cmp::Reverse((entry.importance * 1e9) as u64),
            entry.path.clone(),
        )
    });
    entries.truncate(
        project
            .config()
            .anatomy
            .max_files
            .max(entries.partition_point(|entry| precedence(entry) == 0)),
    );
    for entry in &entries {
        let fields = match previous.remove(&entry.path) {
            Some(listed) if string(&listed, "hash") == entry.hash && !string(&listed, "description").is_empty() => {
                listed
            }
            listed => refreshed(index, project, entry, listed.unwrap_or_default(), &now)?,
        };
        document.files.insert(entry.path.clone(), fields);
    }
    let is_partial = index.state()?.partial.is_some();
    for (path, fields) in previous {
        if is_partial && index.entry(&path)?.is_none() {
            document.files.insert(path, fields);
        } else if is_by_hand(&fields) {
            let (section, name) = markdown::place(&path);
            document.raw_lines.entry(section).or_default().push(format!(
                "`{name}` (no longer indexed): {}",
                string(&fields, "description")
            ));
        }
    }
    let is_rendered = texts[1]
        .as_deref()
        .is_some_and(|text| text.lines().eq(markdown::render(&document).lines()));
    if document == stored && is_rendered && texts[0].is_some() {
        return Ok(());
    }

    document.version = document.version.max(1);
    let root_hash = scan::root_hash(
        document
            .files
            .iter()
            .map(|(path, entry)| (path.as_str(), string(entry, "hash"))),
    );
    let counts = ["hits", "misses"].map(|key| document.meta.get(key).cloned().unwrap_or(0.into()));
    let meta = json!({ "lastScanned": now, "fileCount": document.files.len(), "hits": counts[0], "misses": counts[1], "storeUpdatedAt": now, "rootHash": root_hash });
    set(&mut document.meta, meta);
    let rendered = text::with_line_endings_of(texts[1].as_deref(), &markdown::render(&document));
    document
        .meta
        .insert("renderedHash".into(), text::sha256(&rendered).into());
    let json = text::with_line_endings_of(texts[0].as_deref(), &(serde_json::to_string_pretty(&document)? + "\n"));
    // The JSON first: it holds everything that was taken in from the Markdown.
    for (name, before, after) in [(JSON_FILE, &texts[0], json), (MARKDOWN_FILE, &texts[1], rendered)] {
        let is_written = files::replace_if_still(&files::confine(&project.root, name)?, before.as_deref(), &after)?;
        ensure!(is_written, "{name} was being edited");
    }
    Ok(())
}

/// `fields` is the file's earlier entry, of which a hand-written description and unknown keys stay.
fn refreshed(index: &Index, project: &Project, entry: &Entry, mut fields: Fields, now: &str) -> Result<Fields> {
    let modified = project
        .root
        .join(&entry.path)
        .metadata()
        .and_then(|metadata| metadata.modified())
        .ok();
    let millis = modified
        .and_then(|time| Timestamp::try_from(time).ok())
        .unwrap_or_default()
        .as_millisecond();
    if !is_by_hand(&fields) {
        set(
            &mut fields,
            json!({ "description": entry.description, "generated": mark_of(&entry.description), "source": "scan" }),
        );
    }
    fields.retain(|key, _| !matches!(key.as_str(), "symbols" | "symbolSource" | "skeleton" | "imports"));
    let mut all = json!({ "tokens": entry.tokens, "hash": entry.hash, "size": entry.stamp.size, "mtimeMs": millis, "updatedAt": now });
    let symbols = index.symbols(entry)?;
    let listed: Vec<&Symbol> = symbols
        .iter()
        .filter(|symbol| !symbol.is_local && !symbol.kind.is_value())
        .collect();
    if entry.tokens >= SYMBOLS_FROM_TOKENS && !listed.is_empty() {
        all["symbols"] = listed.iter().map(|symbol| symbol_fields(symbol)).collect();
        all["symbolSource"] = "ts".into();
        if entry.tokens >= SKELETON_FROM_TOKENS {
            all["skeleton"] = listed
                .iter()
                .map(|symbol| symbol.signature.as_str())
                .collect::<Vec<_>>()
                .join("\n")
                .into();
        }
    }
    let imports = index.imports(entry)?;
    if !imports.is_empty() {
        all["imports"] = imports.into();
    }
    all["importance"] = ((entry.importance * 1e4).round() / 1e4).into();
    set(&mut fields, all);
    Ok(fields)
}

fn symbol_fields(symbol: &Symbol) -> Value {
    let (kind, name) = match symbol.kind {
        Kind::Method => ("method", symbol.qualified_name()),
        Kind::Function | Kind::Macro => ("fn", symbol.name.clone()),
        Kind::Class | Kind::Struct | Kind::Impl => ("class", symbol.name.clone()),
        _ => ("section", symbol.name.clone()),
    };
    json!({ "name": name, "kind": kind, "startLine": symbol.start, "endLine": symbol.end, "tokens": symbol.tokens })
}
