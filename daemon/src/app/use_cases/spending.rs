//! Telling the person, once, that a context has grown costly or that a budget is being used up.
//!
//! Such a receipt is made only when this event's own reply can show it, so its figures are never old.

use std::time::Duration;

use jiff::tz::TimeZone;

use super::receipts;
use super::scope::Scope;
use crate::harness::event::{Kind, Start};
use crate::ledger::outlook::Standing;
use crate::ledger::prices::Prices;
use crate::receipts::{Advice, Fingerprint, Operation, Receipt};

/// For the sums of a budget. If they take longer, a later event tells of them.
const PATIENCE: Duration = Duration::from_millis(10);

/// Comes before every use case, so that news of a budget goes before the status line's own advice.
pub fn advise(scope: &mut Scope) {
    let event = scope.event;
    if !event.subagent.is_empty() {
        return;
    }
    if matches!(
        event.kind,
        Kind::BeforeCompaction | Kind::SessionStart(Start::Compacted)
    ) {
        scope.context.meter.compacted_at = event.at;
        withdraw_suggestion(scope);
    }
    if !scope.is_heard() || receipts::are_off(scope) {
        return;
    }
    if matches!(event.kind, Kind::Prompt(_) | Kind::TurnEnd | Kind::StatusLine(_)) {
        tell_of_a_budget(scope);
    }
    if matches!(event.kind, Kind::Prompt(_) | Kind::TurnEnd) {
        let (session, meter) = (scope.session_name(), &mut scope.context.meter);
        if let Some(standing) = meter.latest_logged(&scope.services.home, session)
            && !meter.is_log_cold(event.at)
        {
            suggest_compaction(scope, &standing, &scope.services.prices());
        }
    }
}

pub fn suggest_compaction(scope: &mut Scope, standing: &Standing, prices: &Prices) {
    if let Some(told_at) = costly_context(scope) {
        // Until a compaction has really ended, an agent goes on giving the old size.
        let has_shrunk = standing.context < told_at / 2;
        if has_shrunk || standing.has_expired(scope.time()) {
            withdraw_suggestion(scope);
        }
        if has_shrunk {
            set_costly_context(scope, None);
        }
        return;
    }
    let opening = scope.context.meter.opening(standing);
    let Some(payback) = standing.quick_payback(prices, opening, scope.time()) else {
        return;
    };
    if !receipts::has_room_for_advice(scope) {
        return;
    }
    set_costly_context(scope, Some(standing.context));
    let advice = Advice::Compact {
        context: standing.context,
        each_request_usd: payback.each_request,
        compaction_usd: payback.compaction,
        requests: payback.requests,
    };
    let receipt = receipt_with(scope, advice).in_session(scope.event.agent.name, &scope.event.session);
    scope.services.receipts.record(&scope.project.id, receipt);
}

fn costly_context(scope: &mut Scope) -> Option<i64> {
    if let Some(known) = scope.context.meter.costly_context {
        return known;
    }
    let stored = scope.session().lock().costly_context;
    *scope.context.meter.costly_context.insert(stored)
}

fn set_costly_context(scope: &mut Scope, size: Option<i64>) {
    scope.context.meter.costly_context = Some(size);
    scope.update_session(|session| session.costly_context = size);
}

fn withdraw_suggestion(scope: &mut Scope) {
    if costly_context(scope).is_some() {
        let session = Fingerprint::of(&[scope.event.agent.name, &scope.event.session]);
        let receipts = &scope.services.receipts;
        receipts.withdraw(&scope.project.id, session, Operation::ContextGrown);
    }
}

fn tell_of_a_budget(scope: &Scope) {
    let services = scope.services;
    let budget = &services.settings.get().budget;
    if budget.daily_usd.is_none() && budget.weekly_usd.is_none() {
        return;
    }
    let now = scope.time().to_zoned_datetime(TimeZone::system());
    let patience = scope.event.chosen_deadline.map_or(PATIENCE, |deadline| deadline / 10);
    if services.budgets.has_news(budget, now, patience)
        && receipts::has_room_for_advice(scope)
        && let Some(advice) = services.budgets.take_news()
    {
        services.receipts.record(&scope.project.id, receipt_with(scope, advice));
    }
}

fn receipt_with(scope: &Scope, advice: Advice) -> Receipt {
    let event = scope.event;
    Receipt::advising(advice, &[&event.session, &event.at.to_string()], scope.time())
}
