import { isBaseEcosystem, type CheckItem } from '@assay/api';
import type { Bus } from '@assay/bus';
import { allowingGaps, hasGaps, riskQuery, splitLines, type CheckTuple } from '@assay/contracts';
import { inLanes } from '../fairness/lanes.ts';
import type { Call } from '../http/reply.ts';
import { CHUNK_BYTES } from '../http/send.ts';
import type { Billed, Meter } from '../metering/meter.ts';
import { FILL_CHECKS, replyWith } from './answers.ts';
import { Encoded, type Handlers } from './handler.ts';
import { wholePurl } from './query-purl.ts';

const BATCH_TIMEOUT_MS = 10_000;
/** Accounts with up to this many requests under way share their messages. A busier one fills messages of its own. */
const FEW_REQUESTS = 8;

function toTuple({ product = '', version = '', ecosystem, purl }: CheckItem, include: 'cves' | undefined): CheckTuple {
  return purl ? [purl, version, 'purl', include === 'cves'] : [product, version, ecosystem ?? null, include === 'cves'];
}

const isBase = ([, , scope]: CheckTuple) => scope === null || isBaseEcosystem(scope);

const bodiesIn = (reply: Uint8Array) =>
  splitLines(reply).map((line) => line ?? new Error('risk-query failed on this check'));

/** Sends checks to risk-query in groups. */
function senders(bus: Bus, single: typeof riskQuery.check, batched: typeof riskQuery.batches) {
  const [CHECK, BATCHES] = [allowingGaps(single), allowingGaps(batched)];
  const requestBatches = (batches: CheckTuple[][]) => bus.request(BATCHES, batches, BATCH_TIMEOUT_MS);
  return {
    checkOne: inLanes<CheckTuple, Uint8Array>({ name: 'check', concurrency: 8, maxGroup: 128 }, async (checks) =>
      bodiesIn(await bus.request(CHECK, checks)),
    ),
    requestBatches,
    // Batches are grouped apart from single checks, which would otherwise wait for them. Two groups keep a replica busy.
    // With more at once, its replies live long enough to cost it full garbage collections.
    checkGrouped: inLanes<CheckTuple[], Uint8Array>(
      { name: 'check batches', concurrency: 2, maxGroup: 8, overdueMs: 500 },
      async (batches) => bodiesIn(await requestBatches(batches)),
    ),
  };
}

export function checkHandlers(bus: Bus, meter: Meter): Handlers<'check' | 'checkBatch'> {
  // During an upgrade, a check that an older replica cannot read must not travel with those that it can.
  const base = senders(bus, riskQuery.check, riskQuery.batches);
  const any = senders(bus, riskQuery.checkAny, riskQuery.batchesAny);

  async function answerOne(call: Call, check: CheckTuple): Promise<Billed> {
    const { share } = call;
    const { checkOne } = isBase(check) ? base : any;
    const body = await checkOne(share.requestsOfAccount > FEW_REQUESTS ? `${share.accountId}` : 'shared', check);
    const reply = () => replyWith(bus, call, body);
    if (hasGaps(body)) return share.inTurn(FILL_CHECKS, reply);
    return body.length > CHUNK_BYTES ? reply() : { body };
  }

  return {
    async check({ query }, call) {
      const item = query.purl ? { ...query, purl: wholePurl(query.purl, call.query) } : query;
      return new Encoded(await meter.billed(call, 1, () => answerOne(call, toTuple(item, query.include))));
    },

    checkBatch({ query: { include }, body: { items } }, call) {
      const checks = items.map((item) => toTuple(item, include));
      const { requestBatches, checkGrouped } = checks.every(isBase) ? base : any;
      // Findings take longer to write, so such a batch is sent alone and weighs more.
      const send = () => (include ? requestBatches([checks]) : checkGrouped(`${call.share.accountId}`, checks));
      const answer = async () => replyWith(bus, call, await send());
      call.share.take('checks', checks.length);
      return call.share.inTurn(
        include ? FILL_CHECKS : checks.length,
        async () => new Encoded(await meter.billed(call, checks.length, answer)),
      );
    },
  };
}
