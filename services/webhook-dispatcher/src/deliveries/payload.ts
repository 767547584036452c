import { WEBHOOK_EVENT, type WebhookPayload } from '@assay/api';
import type { CompromiseEvent } from '@assay/contracts';
import { canonicalName } from '@assay/domain';

/** Compact JSON with sorted keys and only ASCII, so that a receiver that serialises it again gets the same bytes. */
export function serialize(payload: WebhookPayload): string {
  const json = JSON.stringify(payload, Object.keys(payload).sort());
  return json.replace(/[\u007f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export const payloadOf = (event: CompromiseEvent, version: string): WebhookPayload => ({
  event: WEBHOOK_EVENT,
  package: canonicalName(event.ecosystem, event.package),
  version,
  ecosystem: event.ecosystem,
  source: event.source,
  malware_type: event.malware_type ?? null,
  description: event.description ?? null,
  advisory_url: event.advisory_url ?? null,
  osv_id: event.osv_id ?? null,
});

/** npm allows no capital letter in a new name, so a receiver that acts on this can block no real package. */
export const TEST_PAYLOAD = payloadOf(
  {
    ecosystem: 'npm',
    package: 'Assay-Test-Delivery',
    versions: [],
    source: 'test',
    description: 'This is a test delivery. No package is compromised.',
  },
  '0.0.0',
);
