import { MAX_BATCH_ITEMS, Name, type AdvisoryRecord, type BatchResponse, type CheckResult } from '@assay/api';
import type { Api } from '@assay/testing';
import type { Item } from './listings.ts';

const PARALLEL = 8;

export const labelOf = ({ ecosystem, product }: Omit<Item, 'version'>) =>
  ecosystem ? `${ecosystem}/${product}` : product;
export const keyOf = (item: Item) => `${labelOf(item)} ${item.version}`;

async function inParallel<Job>(jobs: Job[], run: (job: Job) => Promise<void>): Promise<void> {
  const queue = jobs.values();
  await Promise.all(
    Array.from({ length: PARALLEL }, async () => {
      for (const job of queue) await run(job);
    }),
  );
}

/** Asks the running product, and remembers each answer. */
export function asker(api: Api) {
  const answers = new Map<string, CheckResult>();

  async function send(items: Item[], query: string): Promise<CheckResult[]> {
    const { status, body } = await api.post<BatchResponse>(`/v1/check/batch${query}`, {
      items: items.map(({ product, version, ecosystem }) => ({ product, version, ecosystem })),
    });
    if (status !== 200) throw new Error(`A batch got ${status}: ${JSON.stringify(body)}`);
    return body.results.map(({ result, product, version }) => {
      if (!result) throw new Error(`The check of ${product} ${version} failed`);
      return result;
    });
  }

  return {
    answers,
    answerTo: (item: Item) => answers.get(keyOf(item)),

    /** With `details`, it asks again for the findings too. */
    async ask(items: Item[], details = false): Promise<void> {
      const wanted = [...new Map(items.map((item) => [keyOf(item), item])).values()].filter(
        (item) => (details || !answers.has(keyOf(item))) && Name.safeParse(item.version).success,
      );
      const batches = [];
      for (let at = 0; at < wanted.length; at += MAX_BATCH_ITEMS) batches.push(wanted.slice(at, at + MAX_BATCH_ITEMS));
      await inParallel(batches, async (batch) => {
        const results = await send(batch, details ? '?include=cves' : '');
        batch.forEach((item, at) => answers.set(keyOf(item), results[at] as CheckResult));
      });
    },

    /** Visits each advisory, or null for one that is not found. */
    eachAdvisory: (ids: string[], visit: (id: string, advisory: AdvisoryRecord | null) => void) =>
      inParallel(ids, async (id) => {
        const { status, body } = await api.get<AdvisoryRecord>(`/v1/advisories/${encodeURIComponent(id)}`);
        if (status !== 200 && status !== 404) throw new Error(`The advisory ${id} got ${status}`);
        visit(id, status === 200 ? body : null);
      }),
  };
}

export type Asker = ReturnType<typeof asker>;
