-- Format 2: what is set aside, the numbers of runs that were deleted, layouts and series.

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

-- 1 unless a load reported it, or it is one of the counters that format 1 had.
ALTER TABLE metrics ADD COLUMN secondary INTEGER NOT NULL DEFAULT 0;

ALTER TABLE runs ADD COLUMN layouts INTEGER NOT NULL DEFAULT 0;
ALTER TABLE factors ADD COLUMN layouts INTEGER NOT NULL DEFAULT 0;

CREATE TABLE trial_series (
    trial INTEGER NOT NULL REFERENCES trials ON DELETE CASCADE,
    host TEXT NOT NULL,
    metric TEXT NOT NULL,
    step INTEGER NOT NULL, -- the seconds that each point covers
    points TEXT NOT NULL -- a JSON array, with null where there is no value
);
CREATE INDEX series_by_trial ON trial_series (trial);

INSERT INTO trial_series
SELECT trial, 'client', 'rps', 1, '[' || replace(rtrim(CAST(bytes AS TEXT), char(10)), char(10), ',') || ']'
FROM trial_artefacts WHERE name = 'timeline';
DELETE FROM trial_artefacts WHERE name = 'timeline';

-- The third public view.
CREATE VIEW series (run, trial, host, metric, second, value) AS
SELECT t.run, t.id, s.host, s.metric, p.key * s.step, CAST(p.value AS REAL)
FROM trials t
JOIN trial_series s ON s.trial = t.id
JOIN json_each(s.points) p
WHERE t.purpose = 'measure' AND t.cause IS NULL AND NOT t.replaced AND p.value NOTNULL;
