// Reads dropped files, asks about them and makes their reports, away from the page's thread.
import './jitless.ts';
import { randomBytes } from 'node:crypto';
import { AssayError } from '@assay/client';
import { expose } from 'comlink';
import type { Dropped } from '../lib/dropped.ts';
import { keep, keepMore, recall } from '../lib/kept.ts';
import { reportQuery, type ExportFormat, type Progress, type Report } from '../lib/report.ts';
import { askRest, openIn, scanOf, type Piece } from './asking.ts';
import { entriesOf, type Detailed } from './entries.ts';
import { WRITERS } from './exports.ts';
import { portalClient } from './portal-client.ts';
import { readDropped, type Job } from './read-dropped.ts';

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

interface Held {
  job: Job;
  pieces: Piece[];
  isKept: boolean;
  asking?: Promise<void>;
  isStopped?: boolean;
  failure?: string;
  onProgress?: (progress: Progress) => void;
  entries?: Detailed[];
}

/** The reports in memory, oldest first. Others are read from the browser's storage again. */
const held = new Map<string, Held>();
const MAX_HELD = 3;

function hold(id: string, report: Held): Held {
  const idle = [...held].filter(([, { asking }]) => !asking);
  for (const [old] of idle.slice(0, 1 - MAX_HELD)) held.delete(old);
  held.set(id, report);
  return report;
}

async function find(account: string, id: string): Promise<Held | undefined> {
  if (held.has(id)) return held.get(id);
  const [job, ...pieces] = await recall<[Job, ...Piece[]]>(account, reportQuery(id));
  return held.get(id) ?? (job && hold(id, { job, pieces, isKept: true }));
}

async function needed(account: string, id: string): Promise<Held> {
  const report = await find(account, id);
  if (!report) throw new Error('This browser does not hold the report any more. Drop the files again.');
  return report;
}

function add(job: Job): string {
  const id = randomBytes(8).toString('hex');
  hold(id, { job, pieces: [], isKept: false });
  return id;
}

function tellProgress({ job: { title, plan }, pieces, onProgress }: Held): void {
  const total = plan.questions.length;
  onProgress?.({ title, total, done: total - openIn(plan, pieces).length });
}

async function askAll(account: string, id: string, report: Held): Promise<void> {
  const { job, pieces } = report;
  const query = reportQuery(id);
  if (pieces.length === 0) report.isKept = await keep(account, { query, kind: 'report', title: job.title }, job);
  for await (const piece of askRest(job.plan, pieces, await portalClient(account))) {
    pieces.push(piece);
    report.isKept &&= await keepMore(account, query, piece);
    tellProgress(report);
    if (report.isStopped) break;
  }
}

const scanner = {
  /** Bills nothing. Returns the id of a report that has no answers yet. */
  async read(dropped: Dropped[]): Promise<string> {
    const files = dropped.map(({ path, file }) => ({
      path,
      size: file.size,
      bytes: (length: number) => new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(0, length))),
    }));
    return add(await readDropped(files));
  },

  /** The same for the packages of another report. */
  copy: async (account: string, id: string) => add((await needed(account, id)).job),

  /** Ends the asking after the request that is under way, which is billed either way. */
  stop(): void {
    for (const report of held.values()) report.isStopped = true;
  },

  /** Starts asking about what has no answer, and stops the asking for any other report. */
  async ask(account: string, id: string): Promise<void> {
    const report = await needed(account, id);
    scanner.stop();
    Object.assign(report, { isStopped: false, failure: undefined });
    report.asking ??= askAll(account, id, report)
      .catch((error: Error) => void (report.failure = error instanceof AssayError ? error.detail : error.message))
      .finally(() => (report.asking = undefined));
  },

  /** Waits while the report is being asked about. Null when this browser does not hold it. */
  async open(account: string, id: string, onProgress: Held['onProgress']): Promise<Report | null> {
    const report = await find(account, id);
    if (!report) return null;
    report.onProgress = onProgress;
    if (report.asking) tellProgress(report);
    await report.asking;

    const { job, pieces, isKept, failure } = report;
    const scan = scanOf(job, pieces, new Date());
    report.entries = entriesOf(scan);
    return {
      ...{ title: job.title, at: pieces[0]?.at, isKept, failure },
      ...{ summary: scan.report.summary, files: scan.report.files },
      ...{ questions: job.plan.questions.length, open: openIn(job.plan, pieces).length },
      entries: report.entries.map(({ entry }) => entry),
    };
  },

  /** What the server said of an entry, by its place in the report as that was last opened. */
  resultOf: (id: string, at: number) => held.get(id)?.entries?.[at]?.result ?? null,

  async write(account: string, id: string, format: ExportFormat): Promise<Blob> {
    const { job, pieces } = await needed(account, id);
    return new Blob([WRITERS[format](scanOf(job, pieces, new Date()))]);
  },
};

export type Scanner = typeof scanner;

expose(scanner);
