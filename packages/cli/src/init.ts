// `assay init`: writes a policy to start from.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { policyJsonSchema } from '@assay/policy';
import { POLICY_FILES } from '@assay/scan';
import { show, userPath } from '@assay/terminal';
import { printable } from '@assay/text';
import type { Command } from 'commander';
import { DISK } from './scan/disk.ts';

export const FIRST_POLICY = `# What \`assay scan\` blocks here. \`assay init --schema\` prints this file's JSON Schema.

# severity: malware, flaws that are exploited in the wild, and high scores that have a fix and reach production.
# exposure: malware, and every flaw that can be reached over a network without privileges.
preset: severity

# thresholds:
#   cvss: 9             # This score or more blocks.
#   cvss_with_epss: 7   # So does this one, when EPSS is at least \`epss\`.
#   epss: 0.1
#   kev: true           # A flaw that is exploited in the wild always blocks.
#   unfixed: false      # Scores block where there is no fix, too.
#   development: false  # Scores block in development dependencies, too.

# Paths to leave out, as in .gitignore:
# exclude: [test/fixtures/]

# Findings that you accept. Each needs a reason, and holds to the end of the day on which it expires.
exceptions:
  # - { id: GHSA-xxxx-xxxx-xxxx, package: some-package, reason: Only trusted files, expires: YYYY-MM-DD }
`;

export async function initCommand(folder: string, { schema }: { schema?: boolean }, command: Command): Promise<void> {
  if (schema) return console.log(JSON.stringify(policyJsonSchema(), null, 2));
  const existing = POLICY_FILES.map((name) => join(userPath(folder), name)).find((path) => DISK.kindOf(path));
  if (existing) throw new Error(`${DISK.shown(existing)} is there already, and was left as it is`);
  const path = join(userPath(folder), POLICY_FILES[0]);
  await writeFile(path, FIRST_POLICY, { flag: 'wx' }).catch((cause: unknown) => {
    throw new Error(`Cannot write ${DISK.shown(path)}`, { cause });
  });
  show(command, { file: DISK.shown(path) }, ({ file }) =>
    printable(`Wrote ${file}. Commit it, and run \`assay scan\`.`),
  );
}
