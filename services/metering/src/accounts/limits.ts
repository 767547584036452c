import type { Key, KeyRefusal } from '@assay/contracts';

const LIMITED = 'limited:';

/**
 * How a limited key's hash is stored, in the log too. The previous release knows no limits and looks up only the bare
 * hash, so to it the key is unknown, whichever release built the tables.
 */
export const limitedHash = (hash: string) => LIMITED + hash;

/** The hash that a gateway presents for a stored one. */
export const presentedHash = (stored: string) => (stored.startsWith(LIMITED) ? stored.slice(LIMITED.length) : stored);

export const hasExpired = (expiresAt: Date | string | null, nowMs: number) =>
  expiresAt !== null && new Date(expiresAt).getTime() <= nowMs;

export interface StoredKey {
  hash: string;
  status: Key['status'];
  /** Null when no limits are stored for the key. */
  scopes: string[] | null;
  expiresAt: Date | null;
}

/** What a key may do on a route that needs one of the scopes in `needs`. */
export function accessOf(
  { hash, status, scopes, expiresAt }: StoredKey,
  needs: readonly string[] | undefined,
  nowMs: number,
): 'granted' | 'out_of_scope' | KeyRefusal {
  // A gateway that does not say what it needs can read neither of the refusals that limits bring.
  if (status === 'revoked' || (hash.startsWith(LIMITED) && !(needs && scopes))) return { refused: 'unknown_key' };
  if (status === 'retired') return { refused: 'retired_key' };
  if (hasExpired(expiresAt, nowMs)) return { refused: 'expired_key' };
  return !scopes?.length || scopes.some((scope) => needs?.includes(scope)) ? 'granted' : 'out_of_scope';
}
