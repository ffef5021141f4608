-- Business keys. A session holds its key for good, unless it ends as not committed.
CREATE TABLE business_keys (
  tenant text COLLATE "C" NOT NULL,
  key bytea NOT NULL,
  session_id bigint NOT NULL UNIQUE REFERENCES sessions,
  PRIMARY KEY (tenant, key)
);

-- A wait takes one response.
ALTER TABLE inbox ADD COLUMN wait_id bigint;
CREATE UNIQUE INDEX inbox_responses ON inbox (session_id, wait_id);
