import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SERVICES } from '@assay/stack';
import { scratchDir } from '@assay/testing';
import { expect, test } from 'vitest';
import { MIGRATIONS as ingest } from '../../../services/ingest/src/migrations.ts';
import { MIGRATIONS as metering } from '../../../services/metering/src/migrations.ts';
import { MIGRATIONS as projects } from '../../../services/projects/src/migrations.ts';
import { MIGRATIONS as riskQuery } from '../../../services/risk-query/src/migrations.ts';
import { MIGRATIONS as dispatcher } from '../../../services/webhook-dispatcher/src/migrations.ts';

const read = (path) => readFileSync(path, 'utf8');

test("the table of settings is what the services' schemas say", async () => {
  const actual = {};
  for (const service of SERVICES) {
    const { Settings } = await import(`../../../services/${service}/src/settings.ts`);
    for (const [name, schema] of Object.entries((Settings.in ?? Settings).shape)) {
      const { success, data } = schema.safeParse(undefined);
      actual[name] = {
        services: [...(actual[name]?.services ?? []), service],
        fallback: success ? [...new Set([data ?? []].flat())].join() : 'required',
      };
    }
  }
  const groups = { all: SERVICES, stores: SERVICES.filter((service) => !['gateway', 'sbom'].includes(service)) };
  const rows = [...read('docs/settings.md').matchAll(/^\| `(\w+)` +\| (\S+) +\|([^|]*)\|/gm)];
  const documented = rows.map(([, name, who, fallback]) => [
    name,
    { services: groups[who] ?? [who], fallback: fallback.replaceAll('`', '').trim() },
  ]);
  expect(Object.fromEntries(documented)).toEqual(actual);
});

test('every link in the manual leads to a file, and the README lists every page', () => {
  const pages = readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`);
  const links = ['README.md', ...pages].flatMap((page) =>
    [...read(page).matchAll(/]\((?!https?:|#)([^)#]+)/g)].map(([, link]) => join(dirname(page), link)),
  );
  expect(links.filter((path) => !existsSync(path))).toEqual([]);
  expect(pages.filter((page) => !read('README.md').includes(page))).toEqual([]);
});

test('an install gets exactly the libraries that the built services and the CLI import', () => {
  const bundles = ['packages/assay/dist', ...SERVICES.map((service) => `services/${service}/dist`)].flatMap((dir) =>
    readdirSync(dir)
      .filter((name) => name.endsWith('.js'))
      .map((name) => read(join(dir, name))),
  );
  const imported = bundles.flatMap((code) =>
    [...code.matchAll(/(?:^import (?:.* from )?|^} from |\bimport\()"((?!node:|\.)[^"]+)"/gm)].map(([, name]) => name),
  );
  const { dependencies, optionalDependencies } = JSON.parse(read('package.json'));
  expect([...new Set(imported)].sort()).toEqual(Object.keys({ ...dependencies, ...optionalDependencies }).sort());
});

test("the assay command starts each of the gate's commands with no library installed", () => {
  const copy = scratchDir();
  for (const path of ['package.json', 'packages/assay/dist', 'packages/cli/dist'])
    cpSync(path, join(copy, path), { recursive: true });
  const help = (workspace, ...args) =>
    String(execFileSync(process.execPath, [join(copy, 'packages', workspace, 'dist/main.js'), ...args, '--help']));
  const commands = help('cli').match(/(?<=^ {2})(?!help)\w+/gm);
  expect(commands).toContain('scan');
  for (const command of commands) expect(help('assay', '--json', command)).toContain(`Usage: assay ${command}`);
});

// A database that has run a migration never runs it again, so an edit would split the installed base. Add a new one.
test('no migration has changed', () => {
  const lines = Object.entries({ ingest, metering, riskQuery, dispatcher, projects }).flatMap(([service, migrations]) =>
    migrations.map(({ name, sql }) => `${service} ${name} ${hash('sha1', sql.replace(/--.*|\s+/g, '')).slice(0, 12)}`),
  );
  expect(lines).toMatchInlineSnapshot(`
    [
      "ingest feeds 50f35a523d48",
      "ingest feed-checks d006e2030fd0",
      "ingest extras c718b2927a72",
      "metering event-log c65af987649d",
      "metering ledger a64514191ec9",
      "metering sign-ins e8eb12d96a15",
      "metering parked-settlements e03ea9902555",
      "riskQuery event-log c65af987649d",
      "riskQuery changes 143305f4e709",
      "riskQuery advisories 0b1e80f6b94c",
      "riskQuery row formats 33d3e37e7901",
      "riskQuery checkpoints 480d6bfe11ce",
      "riskQuery dead letters 31b326d9e5b4",
      "riskQuery events by time 1842fb42885d",
      "riskQuery cleared versions 2d006064eb32",
      "riskQuery remembered checks de2a6223161c",
      "dispatcher event-log c65af987649d",
      "dispatcher checkpoints 480d6bfe11ce",
      "dispatcher holds d93da21f02aa",
      "projects event-log c65af987649d",
      "projects evaluations 72604a2ec79e",
    ]
  `);
});
