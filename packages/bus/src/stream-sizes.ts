// How large a new stream may grow, where the account or NATS_MAX_BYTES asks for a limit.
import { STREAMS, type StreamName } from '@assay/contracts';
import { BadSetting, MIN_STREAM_BYTES } from '@assay/runtime';
import { StorageType, type JetStreamManager, type JetStreamUsageAccountLimits, type StreamInfo } from 'nats';

const SHARES: Record<StreamName, number> = {
  ADVISORIES: 0.32,
  CALLS: 0.27,
  COMPROMISE: 0.2,
  INCIDENTS: 0.05,
  ACCOUNTS: 0.05,
  DEAD_LETTERS: 0.05,
  PROJECTS: 0.05,
  RISK: 0.01,
};
/** An account that reaches its limit refuses every stream's events, so the streams must fill first. */
const USED_PART = 0.9;
const TOTAL_WITHOUT_LIMIT = 1024 ** 3;

export const shareOf = (name: StreamName, totalBytes: number) => Math.floor(SHARES[name] * totalBytes);

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const isOurs = ({ config }: StreamInfo) => config.name in STREAMS;
const bytesTaken = (streams: StreamInfo[]) =>
  sum(streams.map(({ config, state }) => Math.max(config.max_bytes, state.bytes) * config.num_replicas));

/** The total to divide into shares, from what the account's other streams leave. */
export async function totalFromAccount(manager: JetStreamManager, replicas: number): Promise<number> {
  const account = await manager.getAccountInfo();
  const tiers: Partial<Record<string, JetStreamUsageAccountLimits>> = account.tiers ?? {};
  const tier = tiers[`R${replicas}`];
  const { max_storage, storage_max_stream_bytes } = (tier ?? account).limits;
  // Older servers hold the whole account to the limit for one stream.
  const limit = Math.min(...[max_storage, storage_max_stream_bytes].filter((bytes) => bytes > 0));
  if (limit === Infinity) return TOTAL_WITHOUT_LIMIT;

  const existing: StreamInfo[] = [];
  for await (const stream of manager.streams.list()) existing.push(stream);
  const counted = existing.filter(
    ({ config }) => config.storage === StorageType.File && (!tier || config.num_replicas === replicas),
  );
  const left = max_storage > 0 ? max_storage - bytesTaken(counted.filter((stream) => !isOurs(stream))) : limit;
  const room = Math.min(left, limit) * USED_PART;
  const made = counted.filter(isOurs);
  const unmade = 1 - sum(made.map(({ config }) => SHARES[config.name as StreamName]));
  // A stream that exists may have more than its share.
  const total = Math.min(room, (room - bytesTaken(made)) / Math.max(unmade, Number.EPSILON)) / replicas;
  if (total >= MIN_STREAM_BYTES) return total;
  throw new BadSetting(
    `The account of NATS_URL has too little JetStream storage left. The streams need ${MIN_STREAM_BYTES} bytes for each of NATS_STREAM_REPLICAS, and a tenth to spare`,
  );
}
