-- Fixes that someone removed, so that an older branch does not bring them back. `mark` is the key of one version of
-- a fix, or a hash that all its versions share. `place` is where it was removed; seeing it there again undoes that.
-- From here on, `fixes.place` lists each place that has held the fix, with spaces between.
CREATE TABLE removed_fixes (
    project TEXT NOT NULL,
    mark    TEXT NOT NULL,
    place   TEXT NOT NULL,
    PRIMARY KEY (project, mark)
);
