import { EcosystemName } from '@assay/api';
import { LEVELS } from '@assay/scan';
import { Option, type Command } from 'commander';
import { checkCommand } from './check.ts';
import { exposureCommand } from './exposure.ts';
import { initCommand } from './init.ts';
import { addOutput, FORMATS, scanCommand } from './scan/command.ts';
import { commitOption, projectOption } from './scan/project.ts';

const failOn = () =>
  new Option('--fail-on <level>', 'exit 1 at this verdict or risk state, or worse').choices(LEVELS).default('block');

export function addGate(program: Command): void {
  program
    .command('check')
    .description('check one version of a product or package')
    .argument('<name>', 'a product, a package, or a package URL')
    .argument('[version]', 'an exact version, or what the program prints for --version. A package URL has its own')
    .addOption(new Option('--ecosystem <registry>', 'look only in this registry').choices(EcosystemName.in.options))
    .addOption(failOn())
    .action(checkCommand);
  program
    .command('scan')
    .description('check lock files and SBOMs')
    .argument('[path...]', 'files, folders to search, or - for standard input (default: the current folder)')
    .addOption(new Option('--format <format>', 'the output format').choices(FORMATS).default('table'))
    .option('--output <format=file>', 'write another format of the same scan to a file; repeatable', addOutput)
    .addOption(failOn())
    .option('--policy <file>', 'the policy (default: assay.yaml in the scanned folder or above it)')
    .option('--vex <file>', 'an OpenVEX or CycloneDX VEX document; repeatable', (file, earlier: string[] = []) => [
      ...earlier,
      file,
    ])
    .option('--baseline <report>', 'an earlier JSON report: fail only on what is new, and on malware')
    .option('--project <name>', 'store the scan as this project, which Assay then watches', projectOption)
    .option('--commit <revision>', 'the revision to store with it (default: what git has checked out)', commitOption)
    .option('--all', 'list every component and finding in the table')
    .action(scanCommand);
  program
    .command('exposure')
    .description('list the projects that hold a package, or ever did')
    .argument('<purl>', 'a package URL, which without a version means any, or an advisory id')
    .action(exposureCommand);
  program
    .command('init')
    .description('write an assay.yaml, the policy for scans of a folder')
    .argument('[folder]', 'where to write it', '.')
    .option('--schema', "print the file's JSON Schema instead")
    .action(initCommand);
  program
    .command('mcp')
    .description('serve checks, scans and advisories to a coding agent, by MCP over standard input and output')
    .action(async () => (await import('./mcp/server.ts')).serve());
}
