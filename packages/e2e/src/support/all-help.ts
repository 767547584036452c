import { runCli } from '@assay/testing';

/** Loaded before a checkout's command, this makes it print every command's help in the place of running one. */
const PRELOAD = `
  import { createRequire } from 'node:module';
  const { Command } = createRequire(process.argv[1])('commander');
  const helpOf = (command, words) => [
    [words, command.helpInformation()],
    ...command.commands.flatMap((child) => helpOf(child, words + ' ' + child.name())),
  ];
  Command.prototype.parseAsync = async function () {
    console.log(JSON.stringify(helpOf(this, 'assay')));
  };`;

/** Each command with its help, from one process and not one for each. */
export async function allHelp(root: string): Promise<[command: string, help: string][]> {
  const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(PRELOAD)}`;
  return JSON.parse((await runCli([], { NODE_OPTIONS }, root)).stdout) as [string, string][];
}
