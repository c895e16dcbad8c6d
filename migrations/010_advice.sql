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
