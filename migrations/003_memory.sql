CREATE TABLE rule_hits (
    project TEXT NOT NULL,
    rule    TEXT NOT NULL,
    hits    INTEGER NOT NULL,
    PRIMARY KEY (project, rule)
) WITHOUT ROWID;

-- Every fix seen in any worktree. `place` names the worktree and branch that held it last.
CREATE TABLE fixes (
    project TEXT NOT NULL,
    key     TEXT NOT NULL,
    place   TEXT NOT NULL,
    bug     TEXT NOT NULL,
    PRIMARY KEY (project, key)
);

-- `state` is JSON: the checkpoint, and what has yet to go into memory.md.
CREATE TABLE sessions (
    project    TEXT NOT NULL,
    agent      TEXT NOT NULL,
    session    TEXT NOT NULL,
    root       TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    state      TEXT NOT NULL,
    PRIMARY KEY (project, session, agent)
);
CREATE INDEX latest_sessions ON sessions (root, updated_at);

CREATE TABLE jobs (
    root     TEXT NOT NULL,
    name     TEXT NOT NULL,
    next_at  INTEGER NOT NULL,
    last_at  INTEGER,
    outcome  TEXT,
    -- In a row, since the last success.
    failures INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (root, name)
) WITHOUT ROWID;
