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

-- The logs that remain are read again, for what the first release passed over or misread.
DELETE FROM logs;
UPDATE threads SET is_dirty = 1;
