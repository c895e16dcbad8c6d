-- What an agent itself logged as the cost, in US dollars. In `totals`, only if each of the requests has one.
ALTER TABLE requests ADD COLUMN agent_cost REAL;
ALTER TABLE totals ADD COLUMN agent_cost REAL;

-- The same for an agent that logs only a session's sum for each model, and the tokens that the sum is for.
CREATE TABLE session_costs (
    agent      TEXT NOT NULL,
    session    TEXT NOT NULL,
    model      TEXT NOT NULL,
    at         INTEGER NOT NULL,
    dollars    REAL NOT NULL,
    input      INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    write_5m   INTEGER NOT NULL,
    write_1h   INTEGER NOT NULL,
    output     INTEGER NOT NULL,
    PRIMARY KEY (session, agent, model)
) WITHOUT ROWID;

-- The smallest context of its turns, which is usually the first's, less the `marks` of its first prompt.
ALTER TABLE threads ADD COLUMN opening INTEGER NOT NULL DEFAULT 0;
-- An estimate of the tokens of `long_results` that these requests sent again.
ALTER TABLE totals ADD COLUMN resent INTEGER NOT NULL DEFAULT 0;

-- A tool's long result, without its text: `call`, `log` and `offset` say where that is. `tokens` is an estimate.
-- `request` is the key of the first turn that held it, and `resends` counts the later ones.
CREATE TABLE long_results (
    key     INTEGER NOT NULL UNIQUE,
    thread  INTEGER NOT NULL,
    rank    INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    tokens  INTEGER NOT NULL,
    call    TEXT NOT NULL,
    log     TEXT NOT NULL,
    offset  INTEGER NOT NULL,
    request INTEGER NOT NULL DEFAULT 0,
    resends INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX thread_results ON long_results (thread, at);
CREATE INDEX most_resent ON long_results (tokens * resends) WHERE resends > 0;

-- The latest that an agent's log says of each of its plan's limits.
CREATE TABLE plan_limits (
    agent        TEXT NOT NULL,
    name         TEXT NOT NULL,
    minutes      INTEGER NOT NULL,
    used_percent REAL NOT NULL,
    resets_at    INTEGER NOT NULL,
    at           INTEGER NOT NULL,
    PRIMARY KEY (agent, name, minutes)
) WITHOUT ROWID;

-- The logs that remain are read again, for what the first release passed over or misread.
DELETE FROM logs;
UPDATE threads SET is_dirty = 1;
