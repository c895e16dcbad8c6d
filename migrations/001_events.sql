-- Times are microseconds since the Unix epoch. Token figures in `estimates` come from character counts.

CREATE TABLE worktrees (
    root    TEXT PRIMARY KEY,
    project TEXT NOT NULL
) WITHOUT ROWID;

-- Recent events only: enough to make a replay idempotent. Totals live in hook_health.
CREATE TABLE events (
    id       BLOB PRIMARY KEY,
    project  TEXT NOT NULL,
    agent    TEXT NOT NULL,
    session  TEXT NOT NULL,
    subagent TEXT NOT NULL,
    name     TEXT NOT NULL,
    at       INTEGER NOT NULL,
    late     INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE TABLE hook_health (
    project        TEXT NOT NULL,
    agent          TEXT NOT NULL,
    name           TEXT NOT NULL,
    events         INTEGER NOT NULL DEFAULT 0,
    last_at        INTEGER NOT NULL,
    timed          INTEGER NOT NULL DEFAULT 0,
    latency_total  INTEGER NOT NULL DEFAULT 0,
    latency_max    INTEGER NOT NULL DEFAULT 0,
    errors         INTEGER NOT NULL DEFAULT 0,
    last_error     TEXT,
    last_error_at  INTEGER,
    missed         INTEGER NOT NULL DEFAULT 0,
    last_missed_at INTEGER,
    PRIMARY KEY (project, agent, name)
) WITHOUT ROWID;

CREATE TABLE rejected_input (
    project TEXT NOT NULL,
    reason  TEXT NOT NULL,
    count   INTEGER NOT NULL,
    last_id BLOB NOT NULL,
    PRIMARY KEY (project, reason)
) WITHOUT ROWID;

CREATE TABLE estimates (
    project     TEXT NOT NULL,
    agent       TEXT NOT NULL,
    session     TEXT NOT NULL,
    source      TEXT NOT NULL,
    results     INTEGER NOT NULL,
    condensed   INTEGER NOT NULL,
    unconfirmed INTEGER NOT NULL,
    baseline    INTEGER NOT NULL,
    entered     INTEGER NOT NULL,
    injected    INTEGER NOT NULL,
    refetched   INTEGER NOT NULL,
    PRIMARY KEY (project, agent, session, source)
) WITHOUT ROWID;
