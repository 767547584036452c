import { newToken, portal } from '@assay/contracts';
import type { TestStack } from '@assay/testing';
import type { Page } from 'playwright-core';

export const MARKUP = '<img src=x onerror=alert(1)>';

/** What a person does and sees on the portal. Tests replace their page, so `current` is asked each time. */
export const actionsOn = (current: () => Page) => ({
  press: (name: string | RegExp, on = current()) => on.getByRole('button', { name, exact: true }).click(),
  open: (name: string, on = current()) => on.getByRole('navigation').getByRole('link', { name }).click(),
  sees: (text: string | RegExp, on = current()) => on.getByText(text).filter({ visible: true }).first().waitFor(),
  row: (text: string) => current().getByRole('row').filter({ hasText: text }),
  result: () => current().getByRole('region', { name: 'Result' }),
  submitCheck: async (product: string, version: string) => {
    await current().getByLabel('Package or product').fill(product);
    await current().getByLabel('Version').fill(version);
    await current().keyboard.press('Enter');
  },
});

/** Gives the browser a new session behind the page's back, as a sign-in in another tab does. */
export async function startSession(stack: TestStack, page: Page, { account_id }: { account_id: string }) {
  const { token, hash } = newToken();
  await stack.bus.request(portal.createLink, { account_id, link_hash: hash });
  await page.request.post(`${stack.url}/portal/api/session`, { data: { token } });
}
