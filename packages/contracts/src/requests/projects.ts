import {
  Exposure,
  ExposureQuery,
  HistoryPage,
  HistoryQuery,
  Project,
  ProjectListQuery,
  ProjectPage,
  ProjectQuery,
} from '@assay/api';
import { z } from 'zod';
import { Bytes, Nothing, operation, orRefusal } from './operation.ts';

const OfAccount = z.object({ account_id: z.string() });
const OfProject = OfAccount.extend({ name: z.string() });
export type OfProject = z.infer<typeof OfProject>;

/** `limit` is the number of findings in the reply. */
export type UploadHead = OfProject & { commit?: string; limit: number };

const LINE_BREAK = 10;

/** An upload on the bus: a line of JSON, and then the document as the sbom service parsed it. */
export const projectUpload = {
  pack: (head: UploadHead, parsed: Uint8Array) => Buffer.concat([Buffer.from(`${JSON.stringify(head)}\n`), parsed]),
  unpack(packed: Uint8Array): { head: UploadHead; parsed: Uint8Array } {
    const end = packed.indexOf(LINE_BREAK);
    const head = JSON.parse(new TextDecoder().decode(packed.subarray(0, end))) as UploadHead;
    return { head, parsed: packed.subarray(end + 1) };
  },
};

export const projects = {
  upload: operation(
    'projects.upload',
    Bytes,
    z.union([z.object({ refused: z.literal('limit_reached'), limit: z.int() }), Project]),
  ),
  list: operation('projects.list', OfAccount.extend(ProjectListQuery.shape), ProjectPage),
  get: operation('projects.get', OfProject.extend(ProjectQuery.shape), orRefusal(Project, 'not_found')),
  remove: operation('projects.remove', OfProject, orRefusal(Nothing, 'not_found')),
  history: operation('projects.history', OfProject.extend(HistoryQuery.shape), orRefusal(HistoryPage, 'not_found')),
  /** Replies with the CycloneDX document, or with no bytes when there is no such project. */
  export: operation('projects.export', OfProject, Bytes),
  exposure: operation(
    'projects.exposure',
    OfAccount.extend(ExposureQuery.shape),
    z.union([
      z.object({ refused: z.literal('bad_purl'), reason: z.string() }),
      orRefusal(Exposure, 'unknown_advisory'),
    ]),
  ),
};
