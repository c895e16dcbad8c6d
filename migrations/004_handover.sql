-- Where agents keep their logs. Hooks and wolfctl report these, because the daemon's environment is clean.
CREATE TABLE log_folders (
    agent TEXT NOT NULL,
    path  TEXT NOT NULL,
    PRIMARY KEY (agent, path)
) WITHOUT ROWID;

-- An imported packet that waits for its session. An empty `session` means the agent's next new one.
CREATE TABLE handovers (
    root    TEXT NOT NULL,
    agent   TEXT NOT NULL,
    session TEXT NOT NULL,
    at      INTEGER NOT NULL,
    arrival TEXT NOT NULL,
    PRIMARY KEY (root, agent, session)
);
