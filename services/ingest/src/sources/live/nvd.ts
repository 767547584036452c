import { nvdApi, type FeedSettings } from '@assay/feeds';
import { fromNvd } from '../../formats/nvd.ts';
import { readRecord } from '../../formats/record.ts';
import type { Part, ReadContext } from '../../source.ts';

export function nvdPages(settings: FeedSettings) {
  const api = nvdApi(settings);
  return async function* parts({ cursor: stored, signal, progress }: ReadContext): AsyncIterable<Part> {
    for await (const { start, records, fraction, cursor } of api.pages(stored, signal)) {
      progress('NVD API', fraction);
      yield {
        name: `the NVD page at ${start}`,
        items: () => records.map((record, at) => readRecord(record, `record ${start + at + 1}`, fromNvd)),
        cursor,
        mayBeEmpty: true,
      };
    }
  };
}
