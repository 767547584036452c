import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{packages,services}/*/src/**/*.test.ts'],
    globalSetup: ['packages/testing/src/global-setup.ts'],
    // Most files start a whole stack and spend part of their time waiting for its timers. Three keep two cores busy.
    maxWorkers: 3,
    testTimeout: 90_000,
    hookTimeout: 180_000,
  },
});
