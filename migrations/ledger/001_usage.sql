-- Counts from the agents' own logs, never their text. Times are microseconds since the Unix epoch.

-- How far each log has been read. `cursor` is JSON.
CREATE TABLE logs (
    path    TEXT PRIMARY KEY,
    size    INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    skipped INTEGER NOT NULL,
    problem TEXT,
    cursor  TEXT NOT NULL
) WITHOUT ROWID;

-- One conversation. `project` is empty, and `root` is `cwd`, until that folder is in an enrolled project.
CREATE TABLE threads (
    id       INTEGER PRIMARY KEY,
    agent    TEXT NOT NULL,
    session  TEXT NOT NULL,
    subagent TEXT NOT NULL,
    cwd      TEXT NOT NULL,
    project  TEXT NOT NULL,
    root     TEXT NOT NULL,
    last_at  INTEGER NOT NULL DEFAULT 0,
    -- Its rebuilds have yet to be worked out again.
    is_dirty INTEGER NOT NULL,
    UNIQUE (session, agent, subagent)
);
CREATE INDEX latest_threads ON threads (project, last_at);
CREATE INDEX dirty_threads ON threads (id) WHERE is_dirty;

-- `key` is a hash of the request's identity. Of several sightings, the lowest `rank` names the thread.
-- The five counts are disjoint. `band` is the largest long-context threshold that the request is over.
-- Rows lie in order of arrival, not of `key`, so that a thread's are read together.
CREATE TABLE requests (
    key           INTEGER NOT NULL UNIQUE,
    thread        INTEGER NOT NULL,
    rank          INTEGER NOT NULL,
    at            INTEGER NOT NULL,
    kind          TEXT NOT NULL,
    model         TEXT NOT NULL,
    tier          TEXT NOT NULL,
    band          INTEGER NOT NULL,
    version       TEXT NOT NULL,
    cache_seconds INTEGER NOT NULL,
    calls         INTEGER NOT NULL,
    input         INTEGER NOT NULL,
    cache_read    INTEGER NOT NULL,
    write_5m      INTEGER NOT NULL,
    write_1h      INTEGER NOT NULL,
    output        INTEGER NOT NULL
);
CREATE INDEX thread_requests ON requests (thread, at);
CREATE INDEX inherited_requests ON requests (thread) WHERE kind = 'inherited';

-- `requests`, summed by the quarter hour, which fits the days of every time zone.
CREATE TABLE totals (
    thread     INTEGER NOT NULL,
    quarter    INTEGER NOT NULL,
    model      TEXT NOT NULL,
    tier       TEXT NOT NULL,
    band       INTEGER NOT NULL,
    calls      INTEGER NOT NULL,
    input      INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    write_5m   INTEGER NOT NULL,
    write_1h   INTEGER NOT NULL,
    output     INTEGER NOT NULL,
    PRIMARY KEY (thread, quarter, model, tier, band)
) WITHOUT ROWID;

-- Compactions, and what a log shows of our hooks. `tokens` is an estimate of a delivered note.
CREATE TABLE marks (
    key    INTEGER PRIMARY KEY,
    thread INTEGER NOT NULL,
    rank   INTEGER NOT NULL,
    at     INTEGER NOT NULL,
    kind   TEXT NOT NULL,
    tokens INTEGER NOT NULL
);
CREATE INDEX thread_marks ON marks (thread, kind, at);

CREATE TABLE rebuilds (
    thread  INTEGER NOT NULL,
    request INTEGER NOT NULL,
    cause   TEXT NOT NULL,
    tokens  INTEGER NOT NULL,
    PRIMARY KEY (thread, request)
) WITHOUT ROWID;
