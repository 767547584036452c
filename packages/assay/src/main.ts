#!/usr/bin/env node
// The gate runs in every build, so it starts without the operators' commands and their libraries.
const GATE_COMMANDS = ['check', 'scan', 'exposure', 'init', 'mcp'];

const command = process.argv.slice(2).find((word) => !word.startsWith('-')) ?? '';
await (GATE_COMMANDS.includes(command) ? import('@assay/cli/main') : import('./every-command.ts'));
