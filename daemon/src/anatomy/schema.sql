-- An index is rebuilt, never migrated: any change here or in what is stored raises VERSION in index.rs.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE files (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    path        TEXT NOT NULL UNIQUE,
    size        INTEGER NOT NULL,
    -- The change time in nanoseconds.
    changed     INTEGER NOT NULL,
    hash        TEXT NOT NULL,
    -- Zero, or why its content keeps it out (scan/reason.rs). It is known so that a sweep need not read it again.
    hidden      INTEGER NOT NULL,
    tokens      INTEGER NOT NULL,
    lines       INTEGER NOT NULL,
    description TEXT NOT NULL,
    by_hand     INTEGER NOT NULL,
    -- Why it has no symbols, if it should have some.
    unparsed    TEXT,
    -- As written, one a line.
    imports     TEXT NOT NULL
);
CREATE INDEX unparsed_files ON files (path) WHERE unparsed NOTNULL;
-- The expression is a path up to its last slash.
CREATE INDEX folder_files ON files (rtrim(path, replace(path, '/', '')), tokens) WHERE NOT hidden;

-- Sums over all that a folder holds. Paths end with a slash, and `importance` is its top file's.
CREATE TABLE tree (
    parent     TEXT NOT NULL,
    path       TEXT NOT NULL,
    files      INTEGER NOT NULL,
    tokens     INTEGER NOT NULL,
    importance REAL NOT NULL,
    PRIMARY KEY (parent, path)
) WITHOUT ROWID;

-- One symbol a line, in tab-separated fields: a file's symbols are only ever used together.
-- The description is the generated one. Only a file that was parsed has a checksum (scan/parse.rs).
CREATE TABLE outlines (
    file        INTEGER PRIMARY KEY,
    checksum    INTEGER,
    description TEXT NOT NULL,
    symbols     TEXT NOT NULL,
    -- What `refs` needs. See stored_facts.rs.
    facts       BLOB NOT NULL
);

-- The digests of those facts stand apart, because each question goes through all of them.
CREATE TABLE mentions (file INTEGER PRIMARY KEY, mentions BLOB NOT NULL);

-- What any scan of the project can take in place of parsing a file with this hash.
CREATE VIEW parses AS
SELECT id, path, hash, checksum, outlines.description, symbols, imports, facts, mentions
FROM files JOIN outlines ON outlines.file = id JOIN mentions ON mentions.file = id
WHERE checksum NOTNULL;

-- The same for content that has left the worktree, by the file's name. See scan/shelf.rs.
CREATE TABLE shelf (
    position    INTEGER PRIMARY KEY,
    name        TEXT NOT NULL,
    hash        TEXT NOT NULL,
    checksum    INTEGER NOT NULL,
    description TEXT NOT NULL,
    symbols     TEXT NOT NULL,
    imports     TEXT NOT NULL,
    facts       BLOB NOT NULL,
    mentions    BLOB NOT NULL
);
CREATE INDEX shelved_content ON shelf (hash, name);

-- `targets` is a JSON list of file ids. Importance is PageRank, scaled so that the top file has 1.
CREATE TABLE graph (file INTEGER PRIMARY KEY, targets TEXT NOT NULL, importance REAL NOT NULL);

-- The files that `graph`, `tree` and the root hash have yet to follow. Zero stands for all.
CREATE TABLE unlinked (file INTEGER PRIMARY KEY);

CREATE TABLE folders (path TEXT PRIMARY KEY) WITHOUT ROWID;

-- What the walk turned away. A folder's path ends with a slash, and stands for all that it holds. See reason.rs.
CREATE TABLE left_out (path TEXT PRIMARY KEY, reason INTEGER NOT NULL) WITHOUT ROWID;

CREATE INDEX hidden_files ON files (path, hidden) WHERE hidden;

-- See terms.rs for the tokens.
CREATE VIRTUAL TABLE search USING fts5(
    tokens, content = '', contentless_delete = 1, detail = none, tokenize = "ascii tokenchars '.='"
);
CREATE VIRTUAL TABLE postings USING fts5vocab(search, instance);
INSERT INTO search (search, rank) VALUES ('hashsize', 16777216);
