import { EVENT_LOG, type Migration } from '@assay/event-store';

export const MIGRATIONS: Migration[] = [
  EVENT_LOG,
  {
    name: 'evaluations',
    sql: `
      -- Whoever evaluates or changes a project holds the lock on its row here.
      CREATE TABLE schedule (
        project_id uuid PRIMARY KEY,
        evaluated_at timestamptz NOT NULL DEFAULT now(),
        reconciled_at timestamptz NOT NULL DEFAULT now(),
        retry_at timestamptz NOT NULL DEFAULT '-infinity');
      -- The holdings that a change in risk data concerns, until they are evaluated.
      CREATE TABLE due (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        project_id uuid NOT NULL,
        holdings text[] NOT NULL,
        urgent boolean NOT NULL,
        holders integer NOT NULL, -- How many projects hold the package.
        queued_at timestamptz NOT NULL DEFAULT now());
      CREATE INDEX ON due (project_id);
      -- How far risk-query's changes are read. A project that was last evaluated whole before outdated_at may lack any
      -- finding, and one from before rescored_at may rest on older scores or lists of names.
      CREATE TABLE risk_cursor (
        generation bigint NOT NULL, coverage text NOT NULL, outdated_at timestamptz NOT NULL, rescored_at timestamptz NOT NULL);
      INSERT INTO risk_cursor VALUES (-1, '', 'epoch', 'epoch')`,
  },
];
