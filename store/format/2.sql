-- Format 2: what is set aside, and the numbers of runs that were deleted.

CREATE TABLE set_aside (
    run INTEGER NOT NULL REFERENCES runs,
    trial INTEGER NOT NULL, -- 0 for the whole run
    reason TEXT NOT NULL,
    PRIMARY KEY (run, trial)
) WITHOUT ROWID;

CREATE TABLE deleted_runs (id INTEGER PRIMARY KEY);

-- The trials that an analysis counts.
CREATE VIEW counted_trials AS
SELECT * FROM trials t
WHERE purpose = 'measure' AND NOT replaced AND NOT EXISTS (SELECT 1 FROM set_aside WHERE run = t.run AND trial = t.id);

-- The runs that a name, or no name, can stand for.
CREATE VIEW current_runs AS
SELECT * FROM runs WHERE NOT EXISTS (SELECT 1 FROM set_aside WHERE run = id AND trial = 0);

CREATE INDEX runs_by_name ON runs (name);
