// Code for a receiver, by language. Every delivery has a signature that is keyed with the secret's text, so these need
// not tell a `whsec_` secret from another.
export const VERIFIERS = {
  JavaScript: `import { createHmac, timingSafeEqual } from 'node:crypto';

export function isAuthentic(rawBody, headers, secret) {
  const id = headers['webhook-id'];
  const timestamp = headers['webhook-timestamp'];
  const isRecent = Math.abs(Date.now() / 1000 - Number(timestamp)) <= 300;
  if (!isRecent) return false;

  const hmac = createHmac('sha256', secret).update(\`\${id}.\${timestamp}.\`).update(rawBody);
  const expected = Buffer.from(\`v1,\${hmac.digest('base64')}\`);
  return (headers['webhook-signature'] ?? '')
    .split(' ')
    .map((signature) => Buffer.from(signature))
    .some((given) => given.length === expected.length && timingSafeEqual(given, expected));
}`,

  Python: `import base64, hmac, re, time


def is_authentic(raw_body: bytes, headers, secret: str) -> bool:
    delivery_id = headers.get("webhook-id", "")
    timestamp = headers.get("webhook-timestamp", "")
    if not re.fullmatch("[0-9]{1,12}", timestamp) or abs(time.time() - int(timestamp)) > 300:
        return False

    signed = f"{delivery_id}.{timestamp}.".encode() + raw_body
    expected = b"v1," + base64.b64encode(hmac.digest(secret.encode(), signed, "sha256"))
    given = headers.get("webhook-signature", "").split()
    return any(hmac.compare_digest(signature.encode(), expected) for signature in given)`,
};
