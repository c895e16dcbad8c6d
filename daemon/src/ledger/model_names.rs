//! The many names of one model. Clouds and routers each add a prefix, a version or a spelling of their own.

use crate::text::regex;

/// The names that a price list may hold the model under, the most exact first.
pub fn candidates(model: &str) -> [String; 3] {
    let logged = spelling(model);
    let unwrapped = spelling(&without_provider(&logged));
    let undated = regex!(r"-([0-9]{4}-?[0-9]{2}-?[0-9]{2}|latest)$").replace(&unwrapped, "");
    let undated = spelling(&undated);
    [logged, unwrapped, undated]
}

/// Equal for all the names of one model.
pub fn plain(model: &str) -> String {
    let [_, _, undated] = candidates(model);
    undated
}

/// In lower case, and with one of Anthropic's models as `claude-FAMILY-MAJOR-MINOR`.
pub fn spelling(model: &str) -> String {
    let model = model.trim().to_lowercase();
    let version_last = regex!(r"^claude-(?<family>[a-z]+)-(?<major>[0-9]{1,2})(?:[.-](?<minor>[0-9]{1,2}))?$");
    let version_first = regex!(r"^claude-(?<major>[0-9]{1,2})(?:[.-](?<minor>[0-9]{1,2}))?-(?<family>[a-z]+)$");
    let Some(parts) = version_last.captures(&model).or_else(|| version_first.captures(&model)) else {
        return model;
    };
    let (family, major) = (&parts["family"], &parts["major"]);
    match parts.name("minor").map(|minor| minor.as_str()) {
        None | Some("0") => format!("claude-{family}-{major}"),
        Some(minor) => format!("claude-{family}-{major}-{minor}"),
    }
}

fn without_provider(model: &str) -> String {
    // A router's `anthropic/`, or the path of an ARN; then a cloud's region and vendor.
    let prefix = regex!(r"^(.*/)?(([a-z-]+\.)?(anthropic|openai|xai|google)(\.|--)|databricks-)?");
    // Claude Code's mark of a large window, Bedrock's version, and a router's way of calling the same model.
    let suffix = regex!(r"(-v[0-9]+(:[0-9]+k?)*|[:-]thinking|:beta|@default|@latest)?(\[[0-9]+[km]\])?$");
    let model = prefix.replace(model, "");
    let model = suffix.replace(&model, "");
    // Vertex puts the date after an `@`.
    regex!(r"(-v[0-9]+)?@([0-9]{8})$").replace(&model, "-$2").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clouds_and_routers_name_the_same_model() {
        for name in [
            "claude-sonnet-4-5-20250929",
            "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
            "global.anthropic.claude-sonnet-4-5-20250929-v1:0[1m]",
            "us-gov.anthropic.claude-sonnet-4-5-v1",
            "bedrock/anthropic.claude-sonnet-4-5-20250929-v1:0:200k",
            "arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-sonnet-4-5-20250929-v1:0",
            "claude-sonnet-4-5@20250929",
            "publishers/anthropic/models/claude-sonnet-4-5@default",
            "anthropic/claude-sonnet-4.5",
            "openrouter/anthropic/claude-4.5-sonnet-20250929",
            "Claude-Sonnet-4-5[1M]",
            "claude-sonnet-4-5-latest",
            "anthropic--claude-4.5-sonnet",
            "databricks-claude-sonnet-4-5",
            "claude-sonnet-4-5-20250929-thinking",
        ] {
            assert_eq!(plain(name), "claude-sonnet-4-5", "{name}");
        }
        assert_eq!(plain("claude-3-5-sonnet-v2@20241022"), "claude-sonnet-3-5");
        assert_eq!(plain("claude-opus-4-0"), plain("claude-opus-4-20250514"));
        assert_eq!(plain("openai.gpt-5.5"), plain("azure/gpt-5.5-2026-04-23"));
    }

    #[test]
    fn another_model_or_price_keeps_its_own_name() {
        for name in ["claude-opus-4-8-fast", "gpt-5.3-codex-spark", "gpt-5.5:free", "gpt-4.1"] {
            assert_eq!(plain(name), name);
        }
        assert_eq!(candidates("openai/gpt-4o-2024-05-13")[1], "gpt-4o-2024-05-13");
    }
}
