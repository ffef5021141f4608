DO $$ BEGIN
  PERFORM notes FROM sessions LIMIT 0;
EXCEPTION WHEN undefined_column THEN
  RAISE 'this database was made before the first release, and cannot be upgraded. Use a new one';
END $$;

-- What queries, retention and the views need of a session, kept apart from the row that each step
-- rewrites. Its texts have credentials masked, and U+FFFD for NUL.
CREATE TABLE catalog (
  session_id bigint PRIMARY KEY REFERENCES sessions,
  tenant text COLLATE "C" NOT NULL,
  -- Those under which session_index has it.
  terms bigint[] NOT NULL,
  creator text NOT NULL,
  model text NOT NULL,
  tasks text[] NOT NULL,
  label_keys text[] NOT NULL,
  label_values text[] NOT NULL,
  business_key text,
  retry_of text,

  -- From which retention counts: that of the session, or of its resolution.
  end_time timestamptz,
  verification text,
  commit text,
  input_sent boolean,
  failed_goal text,
  in_doubt boolean NOT NULL DEFAULT false,
  resolution text,
  resolver text,
  resolve_time timestamptz,
  retried_by text,
  legal_hold boolean NOT NULL DEFAULT false,
  images_expired boolean NOT NULL DEFAULT false
);
CREATE INDEX catalog_expiring ON catalog (tenant, end_time)
  WHERE end_time IS NOT NULL AND NOT in_doubt AND NOT legal_hold;
CREATE INDEX catalog_with_images ON catalog (tenant, end_time)
  WHERE end_time IS NOT NULL AND NOT in_doubt AND NOT legal_hold AND NOT images_expired;

-- Which sessions have a term, which is a digest of a tenant and a word, a label, a state or the
-- like. Bit N of a block stands for the id 1024 * block + N. GIN would answer the same question,
-- but in no order, so that a page would cost as much as all matches together.
CREATE TABLE session_index (
  term bigint NOT NULL,
  block bigint NOT NULL,
  -- No member was created outside these.
  earliest timestamptz NOT NULL,
  latest timestamptz NOT NULL,
  members bit(1024) NOT NULL,
  PRIMARY KEY (term, block)
) WITH (fillfactor = 80);

-- Sums over the sessions that have ended. Each counts once under the empty key, and for each of its
-- labels once under the value and once under the key alone.
CREATE TABLE totals (
  tenant text COLLATE "C" NOT NULL,
  label_key bytea NOT NULL,
  day date NOT NULL,
  label_value bytea NOT NULL,
  model bytea NOT NULL,
  sessions bigint NOT NULL,
  succeeded bigint NOT NULL,
  failed bigint NOT NULL,
  steps bigint NOT NULL,
  microseconds bigint NOT NULL,
  input_tokens bigint NOT NULL,
  output_tokens bigint NOT NULL,
  cache_read_tokens bigint NOT NULL,
  cache_write_tokens bigint NOT NULL,
  cost_micros bigint NOT NULL,
  PRIMARY KEY (tenant, label_key, day, label_value, model)
) WITH (fillfactor = 90);
CREATE INDEX totals_by_value ON totals (tenant, label_key, label_value, day);

-- Rows are never changed or deleted.
CREATE TABLE ledger (
  tenant text COLLATE "C" NOT NULL,
  sequence bigint NOT NULL,
  time timestamptz NOT NULL,
  -- The name of the field of LedgerEntry.kind.
  kind text NOT NULL,
  actor text NOT NULL,
  session_name text COLLATE "C",
  key_id text COLLATE "C" NOT NULL,
  -- The SHA-256 of the body, which is a LedgerEntry.
  hash bytea NOT NULL,
  body bytea NOT NULL,
  signature bytea NOT NULL,
  PRIMARY KEY (tenant, sequence)
);
CREATE INDEX ledger_by_session ON ledger (session_name, sequence) WHERE session_name IS NOT NULL;
CREATE INDEX ledger_keys ON ledger (key_id, tenant) WHERE kind = 'signing_key_added';

CREATE TABLE retention (
  tenant text COLLATE "C" PRIMARY KEY,
  -- NULL: no limit.
  images interval,
  events interval,
  legal_hold boolean NOT NULL DEFAULT false
);

-- Sessions whose images, or whose remains, are being deleted batch by batch.
CREATE TABLE purges (
  session_id bigint PRIMARY KEY REFERENCES sessions,
  only_images boolean NOT NULL
);
