CREATE TABLE IF NOT EXISTS objects (
  name TEXT PRIMARY KEY,
  size INTEGER NOT NULL,
  changed_at INTEGER NOT NULL,
  is_stored INTEGER NOT NULL
) WITHOUT ROWID;

CREATE INDEX IF NOT EXISTS unfinished ON objects (changed_at) WHERE NOT is_stored;
