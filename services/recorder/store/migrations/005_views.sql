-- For reporting tools. Their columns are kept for good, as those of the tables are not. Each reads
-- a join or a subquery, which is what keeps PostgreSQL from passing writes through it.

CREATE VIEW report_sessions AS
SELECT s.tenant, s.name AS session, c.creator, nullif(c.model, '') AS model,
  nullif(convert_from(s.pool, 'UTF8'), '') AS pool, c.tasks[1] AS task, c.business_key,
  s.state, s.failure_reason, c.failed_goal, c.verification, c.commit, c.input_sent, c.in_doubt,
  c.resolution, c.resolver, c.resolve_time, c.retry_of, c.retried_by,
  s.create_time, s.start_time, s.end_time,
  extract(epoch FROM s.end_time - s.start_time)::double precision AS seconds,
  s.steps, s.tokens, s.cost_micros, c.legal_hold, c.images_expired
FROM sessions s JOIN catalog c ON c.session_id = s.id;

CREATE VIEW report_labels AS
SELECT s.tenant, s.name AS session, label.key, label.value
FROM sessions s JOIN catalog c ON c.session_id = s.id,
  unnest(c.label_keys, c.label_values) AS label (key, value);

CREATE VIEW report_goals AS
SELECT s.tenant, s.name AS session, goal.number AS goal, goal.task
FROM sessions s JOIN catalog c ON c.session_id = s.id,
  unnest(c.tasks) WITH ORDINALITY AS goal (task, number);

CREATE VIEW report_events AS
SELECT s.tenant, s.name AS session, e.sequence, e.time, e.step, e.kind,
  encode(e.hash, 'hex') AS hash
FROM sessions s JOIN catalog c ON c.session_id = s.id JOIN events e ON e.session_id = s.id;

CREATE VIEW report_ledger AS
SELECT tenant, sequence, time, kind, actor, session_name AS session, key_id,
  encode(hash, 'hex') AS hash
FROM (SELECT * FROM ledger) AS entries;
