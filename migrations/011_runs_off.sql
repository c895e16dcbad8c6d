-- The latest event that each agent sent with WOLF_OFF set. `last_at` is in microseconds.
CREATE TABLE runs_off (
    project TEXT NOT NULL,
    agent   TEXT NOT NULL,
    last_at INTEGER NOT NULL,
    PRIMARY KEY (project, agent)
) WITHOUT ROWID;
