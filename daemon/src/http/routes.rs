//! The one table of routes, from which both the router and the page's types are made.

use anyhow::Result;
use axum::extract::Query;
use axum::{Json, Router, routing};
use serde::Serialize;
use serde::de::DeserializeOwned;
use ts_rs::TS;

use super::api::{
    access, code, fixes, governor, handover, jobs, journal, next_step, overview, rule_test, rules, settings, switch,
    usage,
};
use super::call::Call;
use super::refusal::Refusal;
use super::site::Site;

pub type Handler<I, O> = fn(&Call, I) -> Result<O>;

pub trait Input: DeserializeOwned + TS + Send + 'static {}
impl<T: DeserializeOwned + TS + Send + 'static> Input for T {}

pub trait Output: Serialize + TS + Send + 'static {}
impl<T: Serialize + TS + Send + 'static> Output for T {}

pub trait Table {
    /// A GET, with its input in the query.
    fn read<I: Input, O: Output>(&mut self, name: &str, handler: Handler<I, O>);
    /// A POST, with its input as JSON.
    fn act<I: Input, O: Output>(&mut self, name: &str, handler: Handler<I, O>);
}

pub fn each(table: &mut impl Table) {
    table.read("access", access::granted);
    table.act("access/renew", access::renew);
    table.read("projects", overview::projects);
    table.read("activity", overview::activity);
    table.read("status", overview::status);
    table.read("switch", switch::of_all);
    table.act("switch/off", switch::off);
    table.act("switch/on", switch::on);
    table.act("settings/set", settings::set);
    table.read("next-step", next_step::lines);
    table.read("next-step/file", next_step::file);
    table.act("next-step/edit", next_step::edit);
    table.read("usage", usage::totals);
    table.read("usage/ranges", usage::ranges);
    table.read("usage/worktree", usage::worktree);
    table.read("usage/advice", usage::advice);
    table.read("usage/sessions", usage::sessions);
    table.read("usage/session", usage::session);
    table.read("usage/timeline", usage::timeline);
    table.act("usage/refresh", usage::refresh);
    table.read("governor", governor::kept_out);
    table.read("governor/results", governor::replacements);
    table.read("governor/result", governor::comparison);
    table.read("governor/decisions", governor::decisions);
    table.read("governor/settings", governor::settings);
    table.act("governor/set", governor::set);
    table.act("governor/resume", governor::resume);
    table.read("code", code::freshness);
    table.read("code/find", code::find);
    table.read("code/show", code::show);
    table.read("code/refs", code::references);
    table.read("code/definition", code::definition);
    table.read("code/impact", code::impact);
    table.read("code/folder", code::folder);
    table.read("code/file", code::file);
    table.act("code/describe", code::describe);
    table.read("rules", rules::list);
    table.read("rules/is-saved", rules::is_saved);
    table.act("rules/add", rules::add);
    table.act("rules/edit", rules::edit);
    table.act("rules/remove", rules::remove);
    table.act("rules/approve", rules::approve);
    table.act("rules/revoke", rules::revoke);
    table.act("rules/test", rule_test::run);
    table.read("fixes", fixes::list);
    table.read("fixes/is-saved", fixes::is_saved);
    table.read("fixes/problems", fixes::problems);
    table.act("fixes/add", fixes::add);
    table.act("fixes/edit", fixes::edit);
    table.act("fixes/remove", fixes::remove);
    table.read("journal", journal::blocks);
    table.read("journal/days-kept", journal::days_kept);
    table.act("journal/log", journal::log);
    table.act("journal/edit", journal::edit);
    table.act("journal/remove", journal::remove);
    table.act("journal/archive", journal::archive);
    table.act("journal/restore", journal::restore);
    table.read("handover/sessions", handover::sessions);
    table.read("handover/packets", handover::packets);
    table.read("handover/preview", handover::preview);
    table.read("handover/packet", handover::packet);
    table.read("handover/status", handover::status);
    table.read("reception", handover::reception);
    table.act("handover/export", handover::export);
    table.act("handover/import", handover::import);
    table.act("handover/cancel", handover::cancel);
    table.read("jobs", jobs::list);
    table.read("jobs/problem", jobs::problem);
    table.act("jobs/run", jobs::run);
    table.act("jobs/switch", jobs::switch);
}

/// Handlers block on files and SQLite. A panic in one costs that call alone.
async fn run<I: Input, O: Output>(handler: Handler<I, O>, call: Call, input: I) -> Result<Json<O>, Refusal> {
    let finished = tokio::task::spawn_blocking(move || handler(&call, input)).await;
    let outcome = finished.map_err(anyhow::Error::from)?;
    Ok(Json(outcome?))
}

impl Table for Router<Site> {
    fn read<I: Input, O: Output>(&mut self, name: &str, handler: Handler<I, O>) {
        let route = routing::get(move |call: Call, Query(input): Query<I>| run(handler, call, input));
        *self = std::mem::take(self).route(&format!("/api/{name}"), route);
    }

    fn act<I: Input, O: Output>(&mut self, name: &str, handler: Handler<I, O>) {
        let route = routing::post(move |call: Call, Json(input): Json<I>| run(handler, call, input));
        *self = std::mem::take(self).route(&format!("/api/{name}"), route);
    }
}
