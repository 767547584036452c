import { ENDPOINTS, type Endpoint, type EndpointId } from '@assay/api';
import type { Described } from '../described.ts';
import { curlFor } from '../examples/curl.ts';
import { jsonText } from '../examples/json-text.ts';
import { RECORDED } from '../examples/recorded.ts';
import { EXAMPLES, type Example } from '../examples/requests.ts';
import { bodyOf, nameOf, typeOf } from './fields.ts';
import { code, escape, listing, paragraph, prose, table, type Section } from './html.ts';

/** A request to copy, and the answer that was recorded under `name`. */
export function exchange(name: string, endpoint: Endpoint, example: Example): string {
  const request = listing(`${name}-request`, 'copy', 'Request', curlFor(endpoint, example)) + paragraph(example.note);
  const answer = RECORDED.answers[name];
  if (!answer) return request;
  const { status, body, shortened } = answer;
  const remark = body === undefined ? ', with no body' : shortened ? ', with its lists cut short' : '';
  const text = body === undefined ? '' : jsonText(body);
  return request + listing(`${name}-answer`, 'output', `Answer: ${status}${remark}`, text);
}

function accessOf({ access, needs }: Endpoint): string {
  if (access === 'public') return 'No key';
  return `Scope ${needs.map(code).join(' or ')}${access === 'webhook_tier' ? ', on a tier with webhooks' : ''}`;
}

export function operationSection(id: EndpointId, operation: Described): Section {
  const endpoint: Endpoint = ENDPOINTS[id];
  const { summary, description, parameters, requestBody, responses } = operation;
  const types = Object.keys(requestBody?.content ?? {}).map(code);
  const returned = bodyOf(responses[endpoint.ok.status]?.content);
  return {
    id,
    title: summary,
    content: [
      `<p class="spread"><code class="route"><b>${endpoint.method}</b> ${escape(endpoint.path)}</code>
        <small class="muted">${accessOf(endpoint)}</small></p>`,
      paragraph(description),
      table(
        ['Parameter', 'Type', 'Meaning'],
        parameters
          .filter((one) => one.in === 'query')
          .map((one) => [nameOf(one.name, one.required), typeOf(one.schema), prose(one.description)]),
      ),
      requestBody ? `<p>Body: ${bodyOf(requestBody.content)}, as ${types.join(' or ')}.</p>` : '',
      exchange(id, endpoint, EXAMPLES[id]),
      returned && `<p>Its fields: ${returned}.</p>`,
      `<details><summary>Every status</summary>${table(
        ['Status', 'Meaning'],
        Object.entries(responses).map(([status, one]) => [status, `${prose(one.description)} ${bodyOf(one.content)}`]),
      )}</details>`,
    ],
  };
}
