-- A session holds its business key for good, even once deleted, unless it did not commit.
CREATE TABLE business_keys (
  tenant text COLLATE "C" NOT NULL,
  -- The key's SHA-256.
  digest bytea NOT NULL,
  session_name text COLLATE "C" NOT NULL,
  PRIMARY KEY (tenant, digest)
);

-- A wait takes one response.
ALTER TABLE inbox ADD COLUMN wait_id bigint;
CREATE UNIQUE INDEX inbox_responses ON inbox (session_id, wait_id);

-- Blobs that were stored before any session named them. One that none names by its expiry goes.
CREATE TABLE uploads (
  tenant text COLLATE "C" NOT NULL,
  sha256 text COLLATE "C" NOT NULL,
  expire_time timestamptz NOT NULL,
  PRIMARY KEY (tenant, sha256),
  FOREIGN KEY (tenant, sha256) REFERENCES blobs
);
CREATE INDEX uploads_by_expiry ON uploads (expire_time);

-- A day's cost is spread over several rows, so that a tenant's sessions do not queue for one.
CREATE TABLE spending (
  tenant text COLLATE "C" NOT NULL,
  day date NOT NULL,
  part bigint NOT NULL,
  cost_micros bigint NOT NULL,
  PRIMARY KEY (tenant, day, part)
);

CREATE TABLE webhooks (
  session_id bigint PRIMARY KEY REFERENCES sessions,
  urls bytea[] NOT NULL
);

-- The outbox. A row is written with its event, and goes once it has arrived or is given up.
CREATE TABLE deliveries (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  session_id bigint NOT NULL REFERENCES sessions,
  sequence bigint NOT NULL,
  url bytea NOT NULL,
  attempts bigint NOT NULL DEFAULT 0,
  due_time timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX deliveries_due ON deliveries (due_time);
CREATE INDEX deliveries_by_session ON deliveries (session_id);

-- The secrets that came with a request, sealed by a planner. Deleted when their session ends.
CREATE TABLE sealed_secrets (
  session_id bigint PRIMARY KEY REFERENCES sessions,
  sealed bytea NOT NULL
);
