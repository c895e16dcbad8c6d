-- The latest that a hook was told of each of its agent's plan's limits.
CREATE TABLE plan_limits (
    agent        TEXT NOT NULL,
    name         TEXT NOT NULL,
    minutes      INTEGER NOT NULL,
    used_percent REAL NOT NULL,
    resets_at    INTEGER NOT NULL,
    at           INTEGER NOT NULL,
    PRIMARY KEY (agent, name, minutes)
) WITHOUT ROWID;

-- The highest mark of each budget that the person has been told of, in the day or week that ends at `ends_at`.
CREATE TABLE budget_marks (
    period  TEXT PRIMARY KEY,
    ends_at INTEGER NOT NULL,
    budget  REAL NOT NULL,
    percent INTEGER NOT NULL
) WITHOUT ROWID;

-- The sessions that began while the governor's experiment was on. `began_at` is in microseconds.
CREATE TABLE experiment_sessions (
    agent        TEXT NOT NULL,
    session      TEXT NOT NULL,
    project      TEXT NOT NULL,
    began_at     INTEGER NOT NULL,
    is_shortened INTEGER NOT NULL,
    prompts      INTEGER NOT NULL DEFAULT 0,
    refetches    INTEGER NOT NULL DEFAULT 0,
    failed_edits INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (session, agent)
) WITHOUT ROWID;
