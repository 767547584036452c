import { describeProblems } from '@assay/api';
import { Identity, LOGIN_LINK_TTL_MINUTES, newToken, portal } from '@assay/contracts';
import { dataDirOf, readStackFile, show, tableOf } from '@assay/terminal';
import type { Command } from 'commander';
import { accepted, withBus, type BusClient } from './connect.ts';

/** The token is in the fragment, which browsers send to no server, so it is in no access log. */
export async function createLoginLink(bus: BusClient, account_id: string, baseUrl: string) {
  const page = URL.parse('/portal/sign-in', baseUrl);
  if (!page || !/^https?:$/.test(page.protocol))
    throw new Error("The gateway's address must be a URL such as https://assay.example.com");
  const { token, hash } = newToken();
  const { expires_at } = accepted(await bus.request(portal.createLink, { account_id, link_hash: hash }));
  return { account_id, url: `${page.href}#${token}`, expires_at };
}

async function loginLink(given: string | undefined, options: { account?: string; url?: string }, command: Command) {
  if (given && options.account && given !== options.account) throw new Error('Name one account, not two');
  const link = await withBus((bus) => {
    const stack = readStackFile(dataDirOf());
    const account = given ?? options.account ?? stack?.account_id;
    const baseUrl = options.url ?? (process.env.PUBLIC_URL || stack?.url);
    if (!account) throw new Error('Name the account. See `assay account list`');
    if (!baseUrl) throw new Error("Give the gateway's address with --url, or set PUBLIC_URL");
    return createLoginLink(bus, account, baseUrl);
  });
  show(command, link, ({ url }) => `${url}\n\nIt signs in once, within ${LOGIN_LINK_TTL_MINUTES} minutes.`);
}

function identityIn(options: object): Identity {
  const parsed = Identity.safeParse(options);
  if (!parsed.success) throw new Error(describeProblems(parsed.error));
  return parsed.data;
}

const withIdentity = (command: Command) =>
  command
    .requiredOption('--issuer <url>', "the provider's issuer, exactly as its ID tokens give it")
    .requiredOption('--subject <id>', "the person's subject (sub) at that provider");

/** Adds the commands that decide who can sign in to the portal to `assay account`. */
export function addSignIn(account: Command): void {
  account
    .command('login-link')
    .description('print a link that signs in to the portal once')
    .argument('[account-id]', "the account (default: the local stack's first)")
    .option('--account <id>', 'the same as the argument')
    .option('--url <url>', "the gateway's address (default: PUBLIC_URL, else the local stack's)")
    .action(loginLink);
  withIdentity(account.command('link-identity'))
    .description('let an OpenID Connect identity sign in to an account')
    .argument('<account-id>')
    .action(async (account_id: string, options: object, command: Command) => {
      const linked = { account_id, ...identityIn(options) };
      show(command, accepted(await withBus((bus) => bus.request(portal.linkIdentity, linked))));
    });
  withIdentity(account.command('unlink-identity'))
    .description('take an identity off its account, which also signs it out')
    .action(async (options: object, command: Command) =>
      show(command, accepted(await withBus((bus) => bus.request(portal.unlinkIdentity, identityIn(options))))),
    );
  account
    .command('identities')
    .description('list linked identities')
    .option('--account <id>', "only this account's")
    .action(async (options: { account?: string }, command: Command) =>
      show(
        command,
        await withBus((bus) => bus.request(portal.listIdentities, { account_id: options.account })),
        (rows) => tableOf(rows, 'account_id', 'issuer', 'subject'),
      ),
    );
  account
    .command('sign-out')
    .description("end all of an account's portal sessions and unused links")
    .argument('<account-id>')
    .action(async (account_id: string, _options, command: Command) =>
      show(command, accepted(await withBus((bus) => bus.request(portal.signOutAll, { account_id })))),
    );
}
