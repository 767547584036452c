import { createHmac } from 'node:crypto';

const STANDARD_SECRET = /^whsec_([A-Za-z0-9+/]+={0,2})$/;

/** The contract's signature, and Standard Webhooks', whose signed time lets a receiver refuse a replay. */
export function signedHeaders(deliveryId: string, body: string, secret: string, nowMs: number): Record<string, string> {
  const timestamp = String(Math.floor(nowMs / 1000));
  // Standard Webhooks' libraries decode a secret that starts with whsec_, and the header may list several signatures.
  const encoded = STANDARD_SECRET.exec(secret)?.[1];
  const keys = encoded ? [Buffer.from(encoded, 'base64'), secret] : [secret];
  return {
    'Content-Type': 'application/json',
    'User-Agent': 'Service-Webhooks/1.0',
    'X-Service-Signature': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
    'X-Service-Delivery': deliveryId,
    'webhook-id': deliveryId,
    'webhook-timestamp': timestamp,
    'webhook-signature': keys
      .map((key) => `v1,${createHmac('sha256', key).update(`${deliveryId}.${timestamp}.${body}`).digest('base64')}`)
      .join(' '),
  };
}
