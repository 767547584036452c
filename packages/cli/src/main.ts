#!/usr/bin/env node
import { messageOf, printable } from '@assay/runtime';
import { Command, CommanderError } from 'commander';
import { addAccounts } from './commands/accounts.ts';
import { addCompromise } from './commands/compromise.ts';
import { addDeadLetters } from './commands/dead-letters.ts';
import { addFeeds } from './commands/feeds.ts';
import { addGate } from './commands/gate.ts';
import { addRebuild } from './commands/rebuild.ts';
import { addUp } from './commands/up.ts';
import { addUsage } from './commands/usage.ts';

/** Exit code 1 is kept for findings, so that a gate can tell them from a failure to check. */
const ERROR_EXIT = 2;

const program = new Command('assay')
  .description('Vulnerability and supply-chain risk checks')
  .option('--json', 'print JSON')
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();
for (const add of [addUp, addGate, addAccounts, addUsage, addFeeds, addCompromise, addDeadLetters, addRebuild])
  add(program);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) console.error(`assay: ${printable(messageOf(error))}`);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : ERROR_EXIT;
}
// Waits for what is still on its way into a pipe, and for nothing else.
process.stdout.write('', () => process.exit());
