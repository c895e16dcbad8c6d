-- What each session did to each file of a worktree. Token figures are estimates of what was really read.
CREATE TABLE touches (
    project       TEXT NOT NULL,
    agent         TEXT NOT NULL,
    session       TEXT NOT NULL,
    path          TEXT NOT NULL,
    reads         INTEGER NOT NULL,
    read_tokens   INTEGER NOT NULL,
    -- Reads of content that the context already held.
    repeats       INTEGER NOT NULL,
    repeat_tokens INTEGER NOT NULL,
    edits         INTEGER NOT NULL,
    last_at       INTEGER NOT NULL,
    PRIMARY KEY (project, session, agent, path)
) WITHOUT ROWID;
CREATE INDEX latest_touches ON touches (project, last_at);
