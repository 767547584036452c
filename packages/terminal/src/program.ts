import { messageOf, printable } from '@assay/text';
import { Command, CommanderError } from 'commander';

/** Exit code 1 is kept for findings, so that a gate can tell them from a failure to check. */
const ERROR_EXIT = 2;

/** Runs `assay` with the commands that the given functions add, and exits. */
export async function runProgram(...commands: ((program: Command) => void)[]): Promise<void> {
  const program = new Command('assay')
    .description('Vulnerability and supply-chain risk checks')
    .option('--json', 'print JSON')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  for (const add of commands) add(program);

  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) console.error(`assay: ${printable(messageOf(error))}`);
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : ERROR_EXIT;
  }
  // Exits as soon as piped output is flushed, without waiting for open connections.
  process.stdout.write('', () => process.exit());
}
