// What PostgreSQL's errors mean for the caller.
import { BadSetting, Unavailable } from '@assay/runtime';
import { messageOf } from '@assay/text';
import pg from 'pg';

/** Connection faults, conflicts, exhausted resources, shutdowns and time-outs. Any other SQL error is a bug. */
const TRANSIENT = /^(08|25P03|40|53|55P03|57|58)/;
const LOCK_TIMEOUT = '55P03';

/** Another transaction holds a lock for longer than the statement may wait. The connection is sound. */
export class Locked extends Unavailable {}

export function classify(error: unknown): Error {
  const code = error instanceof pg.DatabaseError ? (error.code ?? '') : undefined;
  if (code !== undefined && !TRANSIENT.test(code)) return error as Error;
  const Fault = code === LOCK_TIMEOUT ? Locked : Unavailable;
  return new Fault('The database is unavailable. Try again shortly.', { cause: error });
}

const SSLMODE =
  'Unlike psql, the pg driver takes sslmode=require, prefer and verify-ca to mean verify-full: it insists on TLS, and ' +
  "checks the certificate and its host name. Give the server's CA as sslrootcert=FILE. To encrypt without any check, " +
  'use sslmode=no-verify, and for no TLS, sslmode=disable';

/** Faults that waiting does not cure. PgBouncer gives all of its own one code, so they are told by their words. */
const ADVICE: [code: RegExp, words: RegExp, advice: string][] = [
  [/CERT|UNABLE_TO_(GET_ISSUER|VERIFY)/, /does not support SSL/, SSLMODE],
  [/^(ENOENT|EACCES|EISDIR)$/, /^$/, 'A file that its sslrootcert, sslcert or sslkey names cannot be read'],
  [/^28000$/, /SSL required/, `The server does not let this user in from here, or not without TLS. ${SSLMODE}`],
  [/^28P01$/, /authentication failed|no such user|client password must be/, 'Check its user and password'],
  [/^3D000$/, /no such database|database ".*" does not exist/, 'Check the name of the database'],
  [/^$/, /configuration parameter|value for parameter|command-line argument/, 'Check its options'],
  [/^$/, /permission denied for database/, 'Its user must be able to connect and to create schemas'],
  [/^$/, /unsupported startup parameter/, 'PgBouncer refuses this parameter, so take it out'],
];

/** The error to stop with, if a failure to connect is the fault of the URL. */
export function settingAtFault(error: unknown): BadSetting | undefined {
  const cause = (error instanceof Unavailable ? error.cause : error) as NodeJS.ErrnoException | undefined;
  const reason = messageOf(cause);
  const [, , advice] = ADVICE.find(([code, words]) => code.test(cause?.code ?? '-') || words.test(reason)) ?? [];
  return advice === undefined ? undefined : new BadSetting(`DATABASE_URL: ${reason}. ${advice}.`);
}
