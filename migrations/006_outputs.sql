-- Commands whose results were long. `tokens` estimates what entered the context.
CREATE TABLE commands (
    project TEXT NOT NULL,
    command TEXT NOT NULL,
    runs    INTEGER NOT NULL,
    tokens  INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    PRIMARY KEY (project, command)
) WITHOUT ROWID;

-- The latest replacements. Each ends with the pointer to its original.
CREATE TABLE replacements (
    id       INTEGER PRIMARY KEY,
    root     TEXT NOT NULL,
    at       INTEGER NOT NULL,
    family   TEXT NOT NULL,
    command  TEXT NOT NULL,
    baseline INTEGER NOT NULL,
    entered  INTEGER NOT NULL,
    text     TEXT NOT NULL
);
CREATE INDEX latest_replacements ON replacements (root, id);
