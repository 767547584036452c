import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{packages,services}/*/src/**/*.test.ts'],
    globalSetup: ['packages/testing/src/global-setup.ts'],
    // Most files start a whole stack and spend part of their time waiting for its timers. Three keep two cores busy.
    maxWorkers: 3,
    // Loading the modules anew for each file would take longer than the tests of the rules. A file undoes its own mocks.
    isolate: false,
    testTimeout: 90_000,
    hookTimeout: 180_000,
  },
});
