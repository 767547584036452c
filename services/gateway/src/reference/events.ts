// What Assay sends to a subscriber, as the `webhooks` of the OpenAPI document.
import {
  CLEARED_EVENT,
  EXPOSED_EVENT,
  isProjectEvent,
  ProjectPayload,
  RETRACTION_EVENT,
  WEBHOOK_EVENT,
  WebhookPayload,
  type Subscription,
} from '@assay/api';
import { content, type Described } from './described.ts';
import { RECORDED } from './examples/recorded.ts';

type Words = Pick<Described, 'operationId' | 'summary' | 'description'>;

const EVENTS: Record<Subscription['events'][number], Words> = {
  [WEBHOOK_EVENT]: {
    operationId: 'receiveCompromise',
    summary: 'A version is compromised',
    description:
      'Sent when a package version is first confirmed to be compromised. Verify the signature before you act on it.',
  },
  [RETRACTION_EVENT]: {
    operationId: 'receiveRetraction',
    summary: 'A report is withdrawn',
    description:
      'Sent, to subscriptions that ask for it, when the last source that called a version compromised retracts it. They hear again if it is confirmed again.',
  },
  [EXPOSED_EVENT]: {
    operationId: 'receiveProjectExposed',
    summary: 'Findings begin to block a project',
    description:
      "Sent, to the owning account's subscriptions that ask for it, for any change but a project's first upload.",
  },
  [CLEARED_EVENT]: {
    operationId: 'receiveProjectCleared',
    summary: 'Findings cease to block a project',
    description: 'Sent in the same way. `verdict` says whether others still block it.',
  },
};

export const DELIVERY_HEADERS = {
  'X-Service-Signature': '`sha256=` and the hex HMAC-SHA256 of the raw body, keyed with the secret.',
  'X-Service-Delivery': "The delivery's id, the same on every attempt.",
  'webhook-id': 'The same id, for Standard Webhooks.',
  'webhook-timestamp': "This attempt's time, in seconds since 1970.",
  'webhook-signature':
    '`v1,` and the base64 HMAC-SHA256 of the id, the timestamp and the body, joined by dots. A `whsec_` secret gives two, with a space between: keyed with what it decodes to, and with its text.',
};

export const RETRIES = 'Anything but a 2xx within 10 seconds is tried again: five attempts in all.';

function describe(event: string, words: Words): Described {
  const recorded = RECORDED.deliveries[event];
  return {
    ...words,
    tags: ['Webhooks'],
    security: [],
    parameters: Object.entries(DELIVERY_HEADERS).map(([name, description]) => ({
      name,
      in: 'header',
      required: true,
      description,
      schema: { type: 'string' },
      example: recorded?.headers[name.toLowerCase()],
    })),
    requestBody: {
      required: true,
      content: content(isProjectEvent(event) ? ProjectPayload : WebhookPayload, recorded?.body),
    },
    responses: { '2XX': { description: `Delivered. ${RETRIES}` } },
  };
}

export const describeEvents = () =>
  Object.fromEntries(Object.entries(EVENTS).map(([event, words]) => [event, { post: describe(event, words) }]));
