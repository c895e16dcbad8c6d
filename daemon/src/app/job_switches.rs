//! Which jobs a project has switched off. The file is OpenWolf's, and only each task's `enabled` is read.

use anyhow::Result;
use serde_json::json;

use crate::error::OrWarn;
use crate::project::Project;
use crate::text::json;

const MANIFEST: &str = ".wolf/cron-manifest.json";
const EMPTY_MANIFEST: &str = "{ \"version\": 1 }\n";

pub fn is_off(project: &Project, task_id: &str) -> bool {
    let Some(text) = project.read(MANIFEST).or_warn("every job stays on").flatten() else {
        return false;
    };
    let Some(manifest) = json::parse(&text).or_warn("the job manifest does not parse, so every job stays on") else {
        return false;
    };
    json::items(&manifest["tasks"]).any(|task| task["id"] == task_id && task["enabled"] == false)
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
