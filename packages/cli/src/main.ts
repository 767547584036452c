#!/usr/bin/env node
// The gate by itself, without the local stack or the operators' commands.
import { runProgram } from '@assay/terminal';
import { addGate } from './commands.ts';

await runProgram(addGate);
