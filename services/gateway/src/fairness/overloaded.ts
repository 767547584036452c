import { Unavailable } from '@assay/runtime';

const REASONS = {
  requests: 'has its share of requests under way',
  checks: 'has its share of checks under way',
  bytes: 'has its share of uploads and unread answers under way',
  turn: "has so much work waiting that this request's turn did not come in time",
};

/** A request that would take its caller past a fair share of a full gateway. */
export class Overloaded extends Unavailable {
  constructor(readonly resource: keyof typeof REASONS) {
    super(
      `The service is overloaded, and this caller ${REASONS[resource]}. Send fewer at once, and try again shortly.`,
    );
  }
}
