//! Which jobs a project has switched off. The file is OpenWolf's, and only each task's `enabled` is read.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::error::Error;
use crate::project::Project;
use crate::text::{self, json};

const MANIFEST: &str = ".wolf/cron-manifest.json";
const EMPTY_MANIFEST: &str = "{ \"version\": 1 }\n";

pub fn is_off(project: &Project, task_id: &str) -> bool {
    // `problem` names a manifest that cannot be used.
    let manifest = manifest(project).unwrap_or_default();
    json::items(&manifest["tasks"]).any(|task| task["id"] == task_id && task["enabled"] == false)
}

/// Why no switch holds, if none does.
pub fn problem(project: &Project) -> Option<String> {
    let error = manifest(project).err()?;
    Some(format!("Every job is on until {MANIFEST} is mended: {error:#}"))
}

fn manifest(project: &Project) -> Result<Value> {
    match project.read(MANIFEST)? {
        Some(text) if text::has_conflict_markers(&text) => bail!(Error::config("it has a merge conflict")),
        Some(text) => json::parse(&text),
        None => Ok(Value::Null),
    }
}

pub fn set(project: &Project, task_id: &str, enabled: bool) -> Result<()> {
    project.edit(MANIFEST, EMPTY_MANIFEST, |text| {
        let edited = json::edit(text, |manifest| {
            let tasks = manifest.array_value_or_set("tasks");
            for element in tasks.elements() {
                let is_meant = element.to_serde_value().is_some_and(|task| task["id"] == task_id);
                if is_meant && let Some(task) = element.as_object() {
                    json::set(&task, "enabled", &enabled.into());
                    return Ok(());
                }
            }
            tasks.append(json::input(&json!({ "id": task_id, "enabled": enabled })));
            Ok(())
        })?;
        Ok((edited, ()))
    })
}
