-- Format 1. A released format is never edited: a change is the next file, and a row in format.c.
-- Times are seconds since 1970. Factors and levels are numbered from 0, rounds and attempts from 1.

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE DEFAULT (lower(hex(randomblob(16)))),
    identity TEXT NOT NULL,
    shard INTEGER NOT NULL,
    shards INTEGER NOT NULL,
    design TEXT,
    seed INTEGER NOT NULL,
    imported INTEGER NOT NULL,
    version TEXT NOT NULL,
    started REAL NOT NULL,
    ended REAL, -- NULL while it is unfinished
    first_rounds INTEGER NOT NULL,
    planned_cells INTEGER NOT NULL,
    name TEXT NOT NULL DEFAULT '',
    label TEXT,
    about TEXT,
    command TEXT,
    matrix_path TEXT,
    matrix_text TEXT,
    matrix_resolved TEXT,
    rounds INTEGER,
    auto_rounds INTEGER,
    metric TEXT,
    better TEXT,
    scale TEXT,
    margin REAL,
    alpha REAL
);
CREATE INDEX runs_by_identity ON runs (identity);

-- Each time that a run was begun, resumed or extended.
CREATE TABLE starts (
    run INTEGER NOT NULL REFERENCES runs,
    started REAL NOT NULL,
    version TEXT NOT NULL,
    command TEXT,
    rounds INTEGER NOT NULL
);

CREATE TABLE arguments (
    run INTEGER NOT NULL REFERENCES runs,
    flag TEXT NOT NULL, -- 'set' or 'without'
    position INTEGER NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (run, flag, position)
) WITHOUT ROWID;

CREATE TABLE factors (
    run INTEGER NOT NULL REFERENCES runs,
    factor INTEGER NOT NULL,
    name TEXT NOT NULL,
    about TEXT,
    cost REAL,
    context INTEGER NOT NULL,
    target INTEGER NOT NULL,
    overrides INTEGER NOT NULL, -- a bit for each factor
    PRIMARY KEY (run, factor)
) WITHOUT ROWID;

CREATE TABLE levels (
    run INTEGER NOT NULL REFERENCES runs,
    factor INTEGER NOT NULL,
    level INTEGER NOT NULL, -- 0 is the baseline
    name TEXT NOT NULL,
    PRIMARY KEY (run, factor, level)
) WITHOUT ROWID;

-- A cell that meets every term of one exclusion is not allowed.
CREATE TABLE exclusion_terms (
    run INTEGER NOT NULL REFERENCES runs,
    exclusion INTEGER NOT NULL,
    position INTEGER NOT NULL,
    factor INTEGER NOT NULL,
    level INTEGER NOT NULL,
    negated INTEGER NOT NULL,
    PRIMARY KEY (run, exclusion, position)
) WITHOUT ROWID;

CREATE TABLE cells (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    name TEXT NOT NULL,
    levels TEXT NOT NULL, -- each factor's level, parted by spaces
    planned INTEGER NOT NULL,
    UNIQUE (run, name)
);

CREATE TABLE facts (
    run INTEGER NOT NULL REFERENCES runs,
    testbed TEXT NOT NULL,
    host TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    UNIQUE (run, testbed, host, name)
);

CREATE TABLE builds (
    run INTEGER NOT NULL REFERENCES runs,
    testbed TEXT NOT NULL,
    host TEXT NOT NULL,
    key TEXT NOT NULL,
    role TEXT NOT NULL,
    cell TEXT,
    compiler TEXT,
    flags TEXT,
    hash TEXT,
    cause TEXT,
    log TEXT,
    UNIQUE (run, testbed, host, key)
);

CREATE TABLE notes (
    run INTEGER NOT NULL REFERENCES runs,
    key TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (run, key)
);

CREATE TABLE state (
    run INTEGER NOT NULL REFERENCES runs,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    UNIQUE (run, key)
);

-- The shards that a merged run was made of.
CREATE TABLE merged_shards (
    run INTEGER NOT NULL REFERENCES runs,
    shard INTEGER NOT NULL,
    shards INTEGER NOT NULL,
    uid TEXT NOT NULL,
    revision INTEGER NOT NULL, -- 1 plus its trials plus its replaced trials, a sum that grows with every change
    PRIMARY KEY (run, shard)
) WITHOUT ROWID;

CREATE TABLE trials (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    purpose TEXT NOT NULL, -- 'measure', 'pilot' or 'profile'
    round INTEGER NOT NULL, -- 0 outside any round
    cell INTEGER NOT NULL REFERENCES cells,
    repeat INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    replaced INTEGER NOT NULL,
    shard INTEGER NOT NULL, -- the one that it was merged from, or 0
    testbed TEXT NOT NULL,
    started REAL NOT NULL, -- 0 if unknown
    duration REAL NOT NULL,
    cause TEXT -- NULL unless it failed
);
CREATE INDEX trials_by_run ON trials (run);
CREATE INDEX trials_by_slot ON trials (run, purpose, round, cell, repeat);

CREATE TABLE metrics (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    purpose TEXT NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (run, purpose, name)
);

CREATE TABLE trial_values (
    trial INTEGER NOT NULL REFERENCES trials ON DELETE CASCADE,
    metric INTEGER NOT NULL REFERENCES metrics,
    value REAL NOT NULL,
    PRIMARY KEY (trial, metric)
) WITHOUT ROWID;

CREATE TABLE trial_evidence (
    trial INTEGER NOT NULL REFERENCES trials ON DELETE CASCADE,
    position INTEGER NOT NULL,
    host TEXT NOT NULL,
    phase TEXT NOT NULL,
    setting TEXT NOT NULL,
    wanted TEXT,
    observed TEXT,
    status TEXT NOT NULL,
    PRIMARY KEY (trial, position)
) WITHOUT ROWID;

CREATE TABLE trial_flags (
    trial INTEGER NOT NULL REFERENCES trials ON DELETE CASCADE,
    name TEXT NOT NULL,
    detail TEXT,
    PRIMARY KEY (trial, name)
) WITHOUT ROWID;

CREATE TABLE trial_boots (
    trial INTEGER NOT NULL REFERENCES trials ON DELETE CASCADE,
    host TEXT NOT NULL,
    boot_id TEXT NOT NULL,
    PRIMARY KEY (trial, host)
) WITHOUT ROWID;

CREATE TABLE trial_artefacts (
    trial INTEGER NOT NULL REFERENCES trials ON DELETE CASCADE,
    name TEXT NOT NULL,
    bytes BLOB NOT NULL,
    UNIQUE (trial, name)
);

-- The two views are public: every later format keeps their names, columns and meaning.

CREATE VIEW results (run, trial, round, cell, metric, value) AS
SELECT t.run, t.id, nullif(t.round, 0), c.name, m.name, v.value
FROM trials t
JOIN cells c ON c.id = t.cell
JOIN trial_values v ON v.trial = t.id
JOIN metrics m ON m.id = v.metric
WHERE t.purpose = 'measure' AND t.cause IS NULL AND NOT t.replaced;

CREATE VIEW evidence (run, trial, host, phase, setting, wanted, observed, status) AS
SELECT t.run, t.id, e.host, e.phase, e.setting, e.wanted, e.observed, e.status
FROM trials t
JOIN trial_evidence e ON e.trial = t.id;
