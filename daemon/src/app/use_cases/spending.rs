//! Telling the person, once, that a context has grown costly or that a budget is being used up.

use jiff::tz::TimeZone;

use super::receipts;
use super::scope::Scope;
use crate::harness::event::{Kind, Start};
use crate::ledger::outlook::Standing;
use crate::ledger::prices::Prices;
use crate::receipts::{Advice, Fingerprint, Operation, Receipt};

/// Among what a session has been told, until its next compaction.
const GROWN: &str = "context-grown";

/// The receipts are made at once, because this event's own reply may show them.
pub fn advise(scope: &mut Scope) {
    let event = scope.event;
    if !event.subagent.is_empty() {
        return;
    }
    if matches!(
        event.kind,
        Kind::BeforeCompaction | Kind::SessionStart(Start::Compacted)
    ) {
        start_again(scope);
    }
    if !scope.is_heard() || receipts::are_off(scope) {
        return;
    }
    if matches!(event.kind, Kind::Prompt(_) | Kind::TurnEnd) {
        let session = scope.session_name();
        if let Some(standing) = scope.context.meter.latest_logged(&scope.services.home, session) {
            suggest_compaction(scope, &standing, &scope.services.prices());
        }
    }
    if receipts::can_be_shown(scope) {
        tell_of_budgets(scope);
    }
}

pub fn suggest_compaction(scope: &mut Scope, standing: &Standing, prices: &Prices) {
    let opening = scope.context.meter.opening(standing);
    let Some(payback) = standing.quick_payback(prices, opening, scope.time()) else {
        return;
    };
    if !scope.reserve_in_session(GROWN) {
        return;
    }
    scope.update_session(|session| session.said.insert(GROWN.to_owned()));
    let advice = Advice::Compact {
        context: standing.context,
        each_request_usd: payback.each_request,
        compaction_usd: payback.compaction,
        requests: payback.requests,
    };
    let event = scope.event;
    let receipt = Receipt::advising(advice, &[&event.session, &event.at.to_string()], scope.time());
    let receipt = receipt.in_session(event.agent.name, &event.session);
    scope.services.receipts.record(&scope.project.id, receipt);
}

/// What was said of the context before a compaction no longer holds.
fn start_again(scope: &mut Scope) {
    let event = scope.event;
    scope.context.meter.compacted_at = event.at;
    if scope.update_session(|session| session.said.remove(GROWN)) {
        let session = Fingerprint::of(&[event.agent.name, &event.session]);
        let receipts = &scope.services.receipts;
        receipts.withdraw(&scope.project.id, session, Operation::ContextGrown);
    }
}

fn tell_of_budgets(scope: &Scope) {
    let services = scope.services;
    let budget = &services.settings.get().budget;
    if budget.daily_usd.is_none() && budget.weekly_usd.is_none() {
        return;
    }
    let now = scope.time().to_zoned_datetime(TimeZone::system());
    for advice in services.budgets.news(&services.home, &services.store, budget, &now) {
        let receipt = Receipt::advising(advice, &[&format!("{advice:?}")], scope.time());
        services.receipts.record(&scope.project.id, receipt);
    }
}
