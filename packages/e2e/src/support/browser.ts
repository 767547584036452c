import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Browser } from 'playwright-core';

const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];

export const chromiumPath =
  process.env.CHROMIUM ||
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((dir) => join(dir, 'chromium'))
    .find((path) => existsSync(path));

export const launchBrowser = () => chromium.launch({ executablePath: chromiumPath, args: QUIET });

/** A page with cookies of its own. `faults` gets script errors, dialogs, CSP violations and requests that leave `origins`. */
export async function watchedPage(browser: Browser, origins: string[], faults: string[]) {
  const context = await browser.newContext();
  context.setDefaultTimeout(20_000);
  await context.route(
    (url) => !origins.includes(url.origin),
    (route) => {
      faults.push(`request to ${route.request().url()}`);
      return route.abort();
    },
  );
  await context.addInitScript(
    `addEventListener('securitypolicyviolation', (event) => console.error('CSP violation', event.violatedDirective))`,
  );
  const page = await context.newPage();
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => {
    if (/CSP violation|Content Security Policy/.test(message.text())) faults.push(message.text());
  });
  page.on('dialog', (dialog) => {
    faults.push(`dialog ${dialog.message()}`);
    void dialog.dismiss();
  });
  return page;
}
