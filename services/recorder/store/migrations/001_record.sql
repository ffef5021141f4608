-- Whatever a caller wrote is bytea or a digest, because text and jsonb refuse NUL.

CREATE TABLE sessions (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  tenant text COLLATE "C" NOT NULL,
  name text COLLATE "C" NOT NULL,
  create_time timestamptz NOT NULL,
  pool bytea NOT NULL,
  -- Digests of the pool and of each label. A selector matches if its own are all among them.
  traits text[] COLLATE "C" NOT NULL,

  -- The fold of the log: a Session message without its spec, and what is searched of it.
  summary bytea NOT NULL,
  -- A Session message with what no event says, such as a resolution. It is read as part of that.
  notes bytea NOT NULL DEFAULT '',
  state text NOT NULL DEFAULT 'QUEUED',
  failure_reason text,
  start_time timestamptz,
  end_time timestamptz,
  steps bigint NOT NULL DEFAULT 0,
  tokens bigint NOT NULL DEFAULT 0,
  cost_micros bigint NOT NULL DEFAULT 0,
  last_sequence bigint NOT NULL DEFAULT 1,
  last_hash text NOT NULL,
  min_reader_version bigint NOT NULL,

  -- The queue. The rank is the priority negated, so that one ascending index gives the order.
  rank bigint NOT NULL,
  -- A digest of the tenant and the key. Empty if there is no key.
  concurrency_key text NOT NULL,
  concurrency_limit bigint NOT NULL,
  -- From this time the session needs a planner, to end it, even if it may not start.
  due_time timestamptz NOT NULL,
  -- Whether it counts against the limits. Never after its end.
  admitted boolean NOT NULL DEFAULT false,
  leased boolean NOT NULL DEFAULT false,
  lease_token bytea NOT NULL DEFAULT '',

  -- The claim. It is held until it is yielded, also after its expiry.
  epoch bigint NOT NULL DEFAULT 0,
  held boolean NOT NULL DEFAULT false,
  owner text NOT NULL DEFAULT '',
  claim_expiry timestamptz NOT NULL DEFAULT '-infinity',

  UNIQUE (tenant, name)
-- A step or a renewal changes no indexed column, and finds room for its new row on the same page.
) WITH (fillfactor = 80, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

-- The queue reads only through these, so its cost does not grow with the history.
CREATE INDEX sessions_unfinished ON sessions (tenant, state) WHERE end_time IS NULL;
CREATE INDEX sessions_admitted ON sessions (id) WHERE admitted;
CREATE INDEX sessions_waiting ON sessions (pool, rank, id) WHERE NOT admitted AND end_time IS NULL;
CREATE INDEX sessions_due ON sessions (due_time) WHERE NOT admitted AND end_time IS NULL;

-- What never changes, apart from the row that each step rewrites.
CREATE TABLE session_specs (
  session_id bigint PRIMARY KEY REFERENCES sessions,
  spec bytea NOT NULL
);

CREATE TABLE events (
  session_id bigint NOT NULL REFERENCES sessions,
  sequence bigint NOT NULL,
  time timestamptz NOT NULL,
  step integer NOT NULL,
  -- The name of the field of Event.kind.
  kind text NOT NULL,
  -- The SHA-256 of the body, which is the Event message exactly as it was received.
  hash bytea NOT NULL,
  body bytea NOT NULL,
  PRIMARY KEY (session_id, sequence)
);

CREATE TABLE blobs (
  tenant text COLLATE "C" NOT NULL,
  sha256 text COLLATE "C" NOT NULL,
  size_bytes bigint NOT NULL,
  media_type bytea NOT NULL,
  create_time timestamptz NOT NULL DEFAULT now(),
  -- How the data gives the blob's bytes.
  encoding text NOT NULL DEFAULT 'identity',
  data bytea NOT NULL,
  PRIMARY KEY (tenant, sha256)
);
-- Pictures are compressed already, and this lets a piece be read without the rest.
ALTER TABLE blobs ALTER COLUMN data SET STORAGE EXTERNAL;

CREATE TABLE blob_references (
  session_id bigint NOT NULL REFERENCES sessions,
  tenant text COLLATE "C" NOT NULL,
  sha256 text COLLATE "C" NOT NULL,
  -- Whether the session names it only as a picture, so that it expires with the images.
  image boolean NOT NULL DEFAULT false,
  PRIMARY KEY (session_id, sha256),
  FOREIGN KEY (tenant, sha256) REFERENCES blobs
);
CREATE INDEX blob_references_by_blob ON blob_references (tenant, sha256);

-- Only unfinished sessions have rows here.
CREATE TABLE inbox (
  session_id bigint NOT NULL REFERENCES sessions,
  id bigint GENERATED ALWAYS AS IDENTITY,
  -- An InboxMessage without its id.
  message bytea NOT NULL,
  PRIMARY KEY (session_id, id)
);

CREATE TABLE requests (
  tenant text COLLATE "C" NOT NULL,
  request_id bytea NOT NULL,
  digest bytea NOT NULL,
  create_time timestamptz NOT NULL DEFAULT now(),
  -- A RequestAnswer, and the name of the session that it holds a copy of.
  answer bytea,
  session_name text COLLATE "C",
  -- Whether it created that session.
  creates boolean NOT NULL DEFAULT false,
  PRIMARY KEY (tenant, request_id)
);
CREATE INDEX requests_by_session ON requests (session_name) WHERE session_name IS NOT NULL;

CREATE TABLE brakes (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  tenant text COLLATE "C" NOT NULL,
  -- A SessionSelector, its traits, and one digest of them all.
  selector bytea NOT NULL,
  traits text[] COLLATE "C" NOT NULL,
  digest text COLLATE "C" NOT NULL,
  paused boolean NOT NULL DEFAULT false,
  paused_reason bytea NOT NULL DEFAULT '',
  pause_after_failures bigint NOT NULL DEFAULT 0,
  armed_reason bytea NOT NULL DEFAULT '',
  failures_in_a_row bigint NOT NULL DEFAULT 0,
  UNIQUE (tenant, digest)
);

-- At commit, tells every recorder of a change to the 'queue', or to a session's 'log' or 'inbox'.
CREATE FUNCTION notice(kind text, session_name text DEFAULT '', tenant text DEFAULT '')
RETURNS void LANGUAGE sql
AS $$ SELECT pg_notify('steadyhand', kind || ' ' || session_name || ' ' || tenant) $$;
