import { hash, randomBytes } from 'node:crypto';

/** The only form in which a key, a session or a sign-in link is stored or sent between services. */
export const hashSecret = (secret: string): string => hash('sha256', secret);

/** Whether a key has scopes or an expiry. */
export const isLimited = ({ scopes, expires_at }: { scopes: readonly string[]; expires_at: string | null }) =>
  scopes.length > 0 || expires_at !== null;

/** For when nobody answers a request for a limited key, which is also how the previous release treats one. */
export const LIMITS_NEED_UPGRADE = 'A key with scopes or an expiry needs metering to be up to date.';

/** Keys are made where they are shown, so that they never cross the bus. */
export function newApiKey(entropy: Buffer = randomBytes(24)) {
  const apiKey = `assay_${entropy.toString('hex', 0, 24)}`;
  return { apiKey, hash: hashSecret(apiKey), prefix: apiKey.slice(0, 12) };
}
