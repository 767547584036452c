import { ADMIN_COMMANDS } from '@assay/admin';
import { addGate } from '@assay/cli';
import { addUp } from '@assay/stack';
import { runProgram } from '@assay/terminal';

await runProgram(addUp, addGate, ...ADMIN_COMMANDS);
