-- A scan adds these to an index that lacks them. Earlier releases pass over them, so they need no new VERSION.

-- What the walk turned away. A folder's path ends with a slash, and stands for all that it holds. See reason.rs.
CREATE TABLE left_out (path TEXT PRIMARY KEY, reason INTEGER NOT NULL) WITHOUT ROWID;

CREATE INDEX hidden_files ON files (path, hidden) WHERE hidden;
