import { STREAMS, type StreamName } from '@assay/contracts';
import { nanos, StorageType, type JetStreamManager, type StreamInfo } from 'nats';
import type { Settings } from './connection.ts';
import { jetStreamCode, streamRefusal } from './refusals.ts';
import { shareOf, totalFromAccount } from './stream-sizes.ts';
import { limitedTo } from './trim.ts';

const MAX_BYTES_REQUIRED = 10113;

/** The stream has no size limit unless the settings or the account ask for one. Throws BadSetting if it is refused. */
export async function createStream(
  manager: JetStreamManager,
  name: StreamName,
  settings: Settings,
): Promise<StreamInfo> {
  const add = (totalBytes: number | undefined) =>
    manager.streams.add({
      name,
      subjects: [STREAMS[name].subjects],
      storage: StorageType.File,
      max_age: nanos(STREAMS[name].maxAgeMs),
      num_replicas: settings.NATS_STREAM_REPLICAS,
      ...(totalBytes !== undefined && limitedTo(name, shareOf(name, totalBytes))),
    });

  try {
    return await add(settings.NATS_MAX_BYTES).catch(async (error: unknown) => {
      if (jetStreamCode(error) !== MAX_BYTES_REQUIRED) throw error;
      return add(await totalFromAccount(manager, settings.NATS_STREAM_REPLICAS));
    });
  } catch (error) {
    // Another service may have made it meanwhile, which can be what used up the account's limits.
    return manager.streams.info(name).catch(() => {
      throw streamRefusal(error, name) ?? error;
    });
  }
}
