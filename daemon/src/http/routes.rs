//! The one table of routes, from which both the router and the page's types are made.

use anyhow::Result;
use axum::extract::Query;
use axum::{Json, Router, routing};
use serde::Serialize;
use serde::de::DeserializeOwned;
use ts_rs::TS;

use super::call::{Call, Nothing, Refusal};
use super::site::Site;
use super::{memory, pages, work};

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
    table.read("access", pages::access);
    table.act("access/renew", |call, Nothing {}| {
        super::tokens::renew(call.home(), &call.access)
    });
    table.read("projects", pages::projects);
    table.read("activity", pages::activity);
    table.read("status", pages::status);
    table.read("next-step", pages::next_step);
    table.read("usage", pages::usage);
    table.read("usage/sessions", pages::sessions);
    table.read("usage/timeline", pages::timeline);
    table.act("usage/refresh", pages::refresh_usage);
    table.read("governor", pages::kept_out);
    table.read("governor/results", pages::replacements);
    table.read("governor/result", pages::comparison);
    table.read("code", pages::freshness);
    table.read("code/find", pages::find);
    table.read("code/folder", pages::folder);
    table.read("code/file", pages::file);
    table.read("rules", memory::rules);
    table.act("rules/add", memory::add_rule);
    table.act("rules/edit", memory::edit_rule);
    table.act("rules/remove", memory::remove_rule);
    table.act("rules/approve", memory::approve_rule);
    table.act("rules/revoke", memory::revoke_rule);
    table.read("fixes", memory::fixes);
    table.act("fixes/edit", memory::edit_fix);
    table.act("fixes/remove", memory::remove_fix);
    table.read("journal", memory::journal);
    table.act("journal/restore", memory::restore_block);
    table.read("handover/sessions", work::sessions);
    table.read("handover/packets", work::packets);
    table.read("handover/preview", work::preview);
    table.read("handover/packet", work::packet);
    table.act("handover/export", work::export);
    table.act("handover/import", work::import);
    table.read("jobs", work::jobs);
    table.act("jobs/run", work::run_job);
}

/// Handlers block on files and SQLite. A panic in one costs that call alone.
async fn run<I: Input, O: Output>(handler: Handler<I, O>, call: Call, input: I) -> Result<Json<O>, Refusal> {
    Ok(Json(
        tokio::task::spawn_blocking(move || handler(&call, input))
            .await
            .map_err(anyhow::Error::from)??,
    ))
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
