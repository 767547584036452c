// Packs the built gate into the current folder's dist/. npm gives the same bytes for the same files.
import { execSync } from 'node:child_process';
import { renameSync } from 'node:fs';
import { join } from 'node:path';

const gate = join(import.meta.dirname, '../cli/dist');
// An outer `npm pack --dry-run` or `--json` builds too, and passes its flags on in the environment.
const name = execSync(
  `npm pack "${gate}" --pack-destination dist --silent --no-dry-run --no-json --no-update-notifier`,
);
renameSync(join('dist', String(name).trim()), 'dist/assay-gate.tgz');
