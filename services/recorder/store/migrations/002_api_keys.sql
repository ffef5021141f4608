CREATE TABLE api_keys (
  name text COLLATE "C" PRIMARY KEY,
  -- Of the secret, which has 256 random bits and so needs no salt and no slow hash.
  sha256 text COLLATE "C" NOT NULL UNIQUE,
  tenant text COLLATE "C" NOT NULL,
  owner bytea NOT NULL,
  -- 'run', 'read' and so on.
  roles text[] NOT NULL,
  creator bytea NOT NULL,
  create_time timestamptz NOT NULL,
  expire_time timestamptz NOT NULL,
  revoker bytea,
  revoke_time timestamptz
);
CREATE INDEX api_keys_by_age ON api_keys (create_time, name);
