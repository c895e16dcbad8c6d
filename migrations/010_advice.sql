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
