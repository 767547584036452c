import { MAX_PROJECT_BYTES, MAX_SBOM_COMPONENTS, NO_SUCH_PROJECT, ProjectQuery, ProjectSummary } from '@assay/api';
import type { Bus } from '@assay/bus';
import {
  allowingGaps,
  ANSWER_DEADLINE_MS,
  isRefusal,
  parsedSbom,
  projects,
  projectUpload,
  sbomAll,
  sbomOfProject,
  type Operation,
  type UploadHead,
} from '@assay/contracts';
import { assertCallerWaits, Refusal, refusing, type Call } from '../http/reply.ts';
import type { Billed, Meter } from '../metering/meter.ts';
import { replyWith } from './answers.ts';
import { withDocument } from './documents.ts';
import { Encoded, type Handlers } from './handler.ts';
import { wholePurl } from './query-purl.ts';

const TIMEOUT_MS = 10_000;
/** Storing must end this long before the deadline, so that what is stored can still be billed. */
const BILLING_MS = 2000;
const FIRST_PAGE = ProjectQuery.parse({}).limit;

const granted = refusing({ not_found: [404, NO_SUCH_PROJECT] });

type Ids =
  | 'putProject'
  | 'putProjectScan'
  | 'listProjects'
  | 'getProject'
  | 'deleteProject'
  | 'getProjectHistory'
  | 'exportProject'
  | 'getExposure';

export function projectHandlers(bus: Bus, meter: Meter): Handlers<Ids> {
  /** Has the body parsed, and bills its rows for `work`. That is given the function which stores the document. */
  function uploading(
    call: Call,
    read: Operation<Uint8Array, Uint8Array>,
    head: Omit<UploadHead, 'account_id'>,
    work: (parsed: Uint8Array, store: () => ReturnType<typeof storeBy>) => Promise<Billed>,
  ) {
    return withDocument(call, meter, MAX_PROJECT_BYTES, async (body) => {
      const parsed = await bus.request(read, body, TIMEOUT_MS);
      const calls = parsedSbom.rowCount(parsed);
      // Its checks are made a slice at a time.
      call.share.take('checks', Math.min(calls, MAX_SBOM_COMPONENTS));
      const untilMs = performance.now() + ANSWER_DEADLINE_MS - BILLING_MS;
      return new Encoded(
        await meter.billed(call, calls, () => work(parsed, () => storeBy(untilMs, call, head, parsed))),
      );
    });
  }

  async function storeBy(untilMs: number, call: Call, head: Omit<UploadHead, 'account_id'>, parsed: Uint8Array) {
    assertCallerWaits(call);
    const upload = projectUpload.pack({ ...head, account_id: `${call.share.accountId}` }, parsed);
    const reply = await bus.request(projects.upload, upload, Math.max(1, Math.floor(untilMs - performance.now())));
    if (!isRefusal(reply)) return reply;
    throw new Refusal(
      409,
      `An account can have ${reply.limit} projects. Delete one first. Nothing was stored or billed.`,
    );
  }

  return {
    putProject: ({ params, query }, call) =>
      uploading(call, sbomOfProject.readSbom, { ...params, ...query, limit: FIRST_PAGE }, async (parsed, store) => ({
        body: Buffer.from(JSON.stringify({ billed_calls: parsedSbom.rowCount(parsed), ...(await store()) })),
      })),

    putProjectScan: ({ params }, call) =>
      uploading(call, sbomOfProject.readScan, { ...params, limit: 0 }, async (parsed, store) => {
        // The rows come first, so that a scan which cannot be answered is not stored.
        const rows = await replyWith(
          bus,
          call,
          await bus.request(allowingGaps(sbomAll.checkWithCves), parsed, TIMEOUT_MS),
        );
        const start = `{"project":${JSON.stringify(ProjectSummary.parse(await store()))},`;
        return { ...rows, body: Buffer.concat([Buffer.from(start), (rows.body as Uint8Array).subarray(1)]) };
      }),

    listProjects: ({ caller: { account_id }, query }) =>
      bus.request(projects.list, { account_id, ...query }, TIMEOUT_MS),

    getProject: async ({ caller: { account_id }, params, query }) =>
      granted(await bus.request(projects.get, { account_id, ...params, ...query }, TIMEOUT_MS)),

    deleteProject: async ({ caller: { account_id }, params }) =>
      void granted(await bus.request(projects.remove, { account_id, ...params }, TIMEOUT_MS)),

    getProjectHistory: async ({ caller: { account_id }, params, query }) =>
      granted(await bus.request(projects.history, { account_id, ...params, ...query }, TIMEOUT_MS)),

    async exportProject({ caller: { account_id }, params }, call) {
      const body = await bus.request(projects.export, { account_id, ...params }, TIMEOUT_MS);
      if (body.length === 0) throw new Refusal(404, NO_SUCH_PROJECT);
      call.share.take('bytes', body.length);
      return new Encoded({ body, headers: { 'Content-Type': 'application/vnd.cyclonedx+json' } });
    },

    async getExposure({ caller: { account_id }, query }, call) {
      const purl = query.purl && wholePurl(query.purl, call.query);
      const reply = await bus.request(projects.exposure, { account_id, ...query, purl }, TIMEOUT_MS);
      if (!isRefusal(reply)) return reply;
      if (reply.refused === 'bad_purl') throw new Refusal(422, `purl ${reply.reason}.`);
      throw new Refusal(
        404,
        `${query.advisory} is not in the database or names no package, so Assay cannot say whom it affects. Ask by purl.`,
      );
    },
  };
}
