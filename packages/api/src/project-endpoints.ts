// The rows about projects in the table of endpoints.
import { z } from 'zod';
import type { Endpoint } from './endpoint.ts';
import { Exposure, ExposureQuery } from './exposure.ts';
import { HistoryPage, HistoryQuery } from './project-changes.ts';
import { ScanUpload, StoredProject, StoredScan } from './project-upload.ts';
import {
  Commit,
  InventoryDocument,
  NO_SUCH_PROJECT,
  Project,
  ProjectListQuery,
  ProjectName,
  ProjectPage,
  ProjectQuery,
} from './projects.ts';
import { SBOM_UPLOAD } from './sbom.ts';

const ANY = { access: 'key', needs: ['projects'], tag: 'Projects' } as const;
const ONE = { ...ANY, params: z.object({ name: ProjectName }) };

const MALFORMED = { 422: 'The name or a parameter is malformed.' };
const NOT_FOUND = { 404: NO_SUCH_PROJECT, ...MALFORMED };
const NOT_STORED = {
  409: 'The account has as many projects as it may.',
  413: 'Over 16 MiB, 20,000 components or 50,000 findings.',
  415: 'The body is not JSON.',
  ...MALFORMED,
};

export const PROJECT_ENDPOINTS = {
  putProject: {
    ...ONE,
    method: 'PUT',
    path: '/v1/projects/{name}',
    billed: true,
    query: z.object({ commit: Commit.optional() }),
    upload: SBOM_UPLOAD,
    ok: { status: 200, schema: StoredProject },
    errors: { 400: 'The body is not a supported SBOM.', ...NOT_STORED },
    summary: "Make an SBOM a project's inventory",
    description:
      'It is read as with `coverage=all`, billed as one call per row, and stored whole or not at all. A project keeps the policy that it has.',
  },
  putProjectScan: {
    ...ONE,
    method: 'PUT',
    path: '/v1/projects/{name}/scan',
    billed: true,
    upload: { schema: ScanUpload, types: ['application/json'] },
    ok: { status: 200, schema: StoredScan },
    errors: { 400: 'The body breaks a rule.', ...NOT_STORED },
    summary: 'Store a scan with its policy',
    description:
      'What `assay scan --project` sends. Billed as one call per component. It answers for each, as an SBOM is with `include=cves`.',
  },
  listProjects: {
    ...ANY,
    method: 'GET',
    path: '/v1/projects',
    query: ProjectListQuery,
    ok: { status: 200, schema: ProjectPage },
    errors: { 422: 'A parameter is malformed.' },
    summary: 'List projects',
    description: 'Worst first. Pass `next_cursor` as `cursor` for the next page.',
  },
  getProject: {
    ...ONE,
    method: 'GET',
    path: '/v1/projects/{name}',
    query: ProjectQuery,
    ok: { status: 200, schema: Project },
    errors: NOT_FOUND,
    summary: "A project's verdict and findings",
    description: "As of now, under the project's own policy. Letter case in a name does not matter.",
  },
  deleteProject: {
    ...ONE,
    method: 'DELETE',
    path: '/v1/projects/{name}',
    ok: { status: 204 },
    errors: NOT_FOUND,
    summary: 'Delete a project',
    description: 'Its history and its past inventories go with it. No webhook is sent.',
  },
  getProjectHistory: {
    ...ONE,
    method: 'GET',
    path: '/v1/projects/{name}/history',
    query: HistoryQuery,
    ok: { status: 200, schema: HistoryPage },
    errors: NOT_FOUND,
    summary: 'What changed in a project, and when',
    description: 'Uploads, findings that came and went, and exceptions that expired. The last 10,000 entries are kept.',
  },
  exportProject: {
    ...ONE,
    method: 'GET',
    path: '/v1/projects/{name}/sbom',
    ok: { status: 200, schema: InventoryDocument },
    errors: NOT_FOUND,
    summary: "Export a project's inventory",
    description: 'As CycloneDX, without its policy or its VEX statements.',
  },
  getExposure: {
    ...ANY,
    method: 'GET',
    path: '/v1/exposure',
    query: ExposureQuery,
    ok: { status: 200, schema: Exposure },
    errors: {
      404: 'No live record with the advisory id names a package or a product.',
      422: 'A parameter is missing, repeated or malformed.',
    },
    summary: 'Which projects hold a package, or ever did',
    description: 'By a package URL, or by an advisory. Exceptions do not hide a project here.',
  },
} as const satisfies Record<string, Endpoint>;
