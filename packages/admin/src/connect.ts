import { connectBus } from '@assay/bus';
import { isRefusal } from '@assay/contracts';
import { BadSetting, NatsSettings, parseSettings } from '@assay/runtime';
import { dataDirOf, readStackFile } from '@assay/terminal';

export type BusClient = Awaited<ReturnType<typeof connectBus>>;

/** Connects to the local stack if one runs on the data folder, else to the broker at NATS_URL. */
export async function withBus<Result>(work: (bus: BusClient) => Promise<Result>): Promise<Result> {
  const NATS_URL = readStackFile(dataDirOf())?.nats_url ?? process.env.NATS_URL;
  if (!NATS_URL)
    throw new Error(
      `No stack runs on ${dataDirOf()}. Start one, or set ASSAY_DATA to its data folder, or set NATS_URL`,
    );
  const bus = await connectBus('cli', parseSettings(NatsSettings, { ...process.env, NATS_URL })).catch(
    (cause: unknown) => {
      if (cause instanceof BadSetting) throw cause;
      throw new Error('Cannot reach the broker. Is the stack running?', { cause });
    },
  );
  return work(bus).finally(() => bus.close());
}

const REFUSALS: Record<string, string> = {
  unknown_account: 'There is no such account. See `assay account list`',
  unknown_key: 'There is no such key. See `assay key list`',
  built_in_key: 'The Portal key is built in and cannot be changed. To end sessions, use `assay account sign-out`',
  unknown_identity: 'No account has this identity. See `assay account identities`',
  identity_taken: 'Another account has this identity. Run `assay account unlink-identity` first',
  unknown_job: 'The import is no longer known to ingest. Run it again',
  not_platform: 'Only accounts on the platform tier have a contract figure',
};

export function accepted<Reply>(reply: Reply): Exclude<Reply, { refused: string }> {
  if (isRefusal(reply)) throw new Error(REFUSALS[reply.refused] ?? reply.refused);
  return reply as Exclude<Reply, { refused: string }>;
}
