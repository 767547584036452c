import { STREAMS, type StreamName } from '@assay/contracts';
import { BadSetting, type Service } from '@assay/runtime';
import { DiscardPolicy } from 'nats';
import type { Streams } from './streams.ts';
import { trim } from './trim.ts';

const EVERY_MS = 10_000;
const NEARLY_FULL = 0.9;
const NAMES = Object.keys(STREAMS) as StreamName[];

/**
 * Pipelines publish whether or not a consumer is up, so every service sees to it that the streams exist and have room.
 * It throws BadSetting for a stream that is refused. Any other failure leaves the work to the loop.
 */
export async function keepStreams(service: Service, { manager, ensureStream }: Streams): Promise<void> {
  let made = false;
  async function makeAll() {
    const infos = [];
    for (const name of NAMES) infos.push(await ensureStream(name));
    made = true;
    return infos;
  }

  await makeAll().catch((error: unknown) => {
    if (error instanceof BadSetting) throw error;
  });

  service.every(EVERY_MS, 'keeping the streams', async (signal) => {
    const infos = await makeAll().catch((error: unknown) => {
      // JetStream did not answer at the start, and its first answer is a refusal. The loop would only log that.
      if (error instanceof BadSetting && !made) void Promise.reject(error);
      throw error;
    });
    for (let info of infos) {
      while (!signal.aborted && (await trim(manager, info))) info = await manager.streams.info(info.config.name);
      const { name, max_bytes, discard } = info.config;
      if (discard === DiscardPolicy.New && max_bytes > 0 && info.state.bytes > max_bytes * NEARLY_FULL)
        service.log.warn({ stream: name, max_bytes }, 'a stream is nearly full, and refuses events once it is');
    }
  });
}
