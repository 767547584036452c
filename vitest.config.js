import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{packages,services}/*/src/**/*.test.ts'],
    globalSetup: ['packages/testing/src/global-setup.ts'],
    // Most files start a whole stack, so more workers than this only make them wait for each other.
    maxWorkers: 2,
    testTimeout: 90_000,
    hookTimeout: 180_000,
  },
});
