import type { Described } from '../described.ts';
import { DELIVERY_HEADERS, RETRIES } from '../events.ts';
import { jsonText } from '../examples/json-text.ts';
import { RECORDED } from '../examples/recorded.ts';
import { VERIFIERS } from '../examples/verifiers.ts';
import { bodyOf } from './fields.ts';
import { code, listing, paragraph, prose, table, type Section } from './html.ts';

export const VERIFYING: Section = {
  id: 'verify',
  title: 'Verify a delivery',
  content: [
    paragraph(
      'Anyone can post to your endpoint, so verify the raw bytes before you parse them. These functions compare in ' +
        'constant time, and refuse a delivery that was signed over five minutes ago. They take any secret as you ' +
        'gave it. With a `whsec_` secret, a Standard Webhooks library does the same.',
    ),
    ...Object.entries(VERIFIERS).map(([language, source]) => listing(`verify-${language}`, 'copy', language, source)),
    paragraph(`${RETRIES} A delivery may arrive twice, so ignore a \`webhook-id\` that you have seen.`),
    table(
      ['Header', 'Value'],
      Object.entries(DELIVERY_HEADERS).map(([name, meaning]) => [code(name), prose(meaning)]),
    ),
  ],
};

function delivery(event: string): string {
  const recorded = RECORDED.deliveries[event];
  if (!recorded) return '';
  const headers = Object.entries(recorded.headers).map(([name, value]) => `${name}: ${value}`);
  const text = `${headers.join('\n')}\n\n${jsonText(recorded.body)}`;
  return listing(`${event}-delivery`, 'output', 'A delivery, with its body spread out', text);
}

export const eventSection = (
  event: string,
  { operationId, summary, description, requestBody }: Described,
): Section => ({
  id: operationId,
  title: summary,
  content: [
    `<p><code class="route"><b>EVENT</b> ${event}</code></p>`,
    paragraph(description),
    delivery(event),
    `<p>Its fields: ${bodyOf(requestBody?.content)}.</p>`,
  ],
});
