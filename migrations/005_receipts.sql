-- `state` is JSON: counts, history, what waits to be shown, and the display budget.
CREATE TABLE receipts (
    project TEXT PRIMARY KEY,
    state   TEXT NOT NULL
);

-- The latest receipt ids, in order of arrival.
CREATE TABLE receipt_ids (
    project TEXT NOT NULL,
    serial  INTEGER NOT NULL,
    id      INTEGER NOT NULL,
    PRIMARY KEY (project, serial)
) WITHOUT ROWID;
