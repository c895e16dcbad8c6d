-- The latest shortened results of each family and stage, by which a family backs off.
CREATE TABLE shortenings (
    project          TEXT NOT NULL,
    at               INTEGER NOT NULL,
    family           TEXT NOT NULL,
    stage            TEXT NOT NULL,
    is_fetched_again INTEGER NOT NULL,
    PRIMARY KEY (project, at)
) WITHOUT ROWID;

-- Calls whose last result was shortened, so that repeating one gives it whole even after a restart.
-- `call` is a hash of the context and the call.
CREATE TABLE shortened_calls (
    call TEXT PRIMARY KEY,
    at   INTEGER NOT NULL
) WITHOUT ROWID;

-- What was done with each project's latest events, and why. The texts are masked.
CREATE TABLE decisions (
    project TEXT NOT NULL,
    number  INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    event   TEXT NOT NULL,
    subject TEXT NOT NULL,
    outcome TEXT NOT NULL,
    reason  TEXT NOT NULL,
    PRIMARY KEY (project, number)
) WITHOUT ROWID;
