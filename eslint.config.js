import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

const SERVICES = ['gateway', 'risk-query', 'metering', 'sbom', 'webhook-dispatcher', 'projects', 'ingest'];
const noServices = {
  regex: `^@assay/(${SERVICES.join('|')})(/|$)|(^|/)services/|^(\\.\\./)+(${SERVICES.join('|')})/src/`,
  message: 'Services import packages, never each other. Talk over the bus.',
};
const noNats = { regex: '^nats$', message: 'Use @assay/bus.' };
const noIo = { regex: '^(node:|pg$|express$|@assay/(?!(api|contracts)$))', message: 'The domain is pure.' };
const restrict = (...patterns) => ({ 'no-restricted-imports': ['error', { patterns }] });

export default defineConfig(
  { ignores: ['**/dist/', '.assay/', '.turbo/'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: 'error', '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: ['**/*.test.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  { files: ['services/**', 'packages/**'], ignores: ['packages/e2e/**'], rules: restrict(noServices) },
  { files: ['services/**'], ignores: ['**/*.test.ts'], rules: restrict(noServices, noNats) },
  { files: ['packages/domain/**'], ignores: ['**/*.test.ts'], rules: restrict(noServices, noNats, noIo) },
);
