-- A deleted version keeps its row, without a body, so that its number is never used again.
CREATE TABLE routines (
  tenant text COLLATE "C" NOT NULL,
  name text COLLATE "C" NOT NULL,
  version bigint NOT NULL,
  -- A Routine without its steps, and one with only those.
  head bytea,
  steps bytea,
  PRIMARY KEY (tenant, name, version)
);

-- What keeps a routine's screenshots and input files when their session goes.
CREATE TABLE routine_blobs (
  tenant text COLLATE "C" NOT NULL,
  name text COLLATE "C" NOT NULL,
  version bigint NOT NULL,
  sha256 text COLLATE "C" NOT NULL,
  PRIMARY KEY (name, version, tenant, sha256),
  FOREIGN KEY (tenant, name, version) REFERENCES routines,
  FOREIGN KEY (tenant, sha256) REFERENCES blobs
);
CREATE INDEX routine_blobs_by_blob ON routine_blobs (tenant, sha256);
