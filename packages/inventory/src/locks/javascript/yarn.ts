import type { Format } from '../format.ts';
import { readBerry } from './yarn-berry.ts';
import { readClassic } from './yarn-classic.ts';

const BERRY = /^["']?__metadata["']?:/m;
const HEADER = /^# yarn lockfile v\d/m;
/** A block's heading and first field, for a file whose comments were stripped. */
const BLOCK = /^"?@?[\w./-]{1,214}@[^\n]{0,2000}:[ \t]{0,80}\n[ \t]{1,8}"?(?:version|resolved|integrity)"?:? /m;

export const YARN: Format = {
  id: 'yarn.lock',
  ecosystem: 'npm',
  fileName: /(?:^|\/)yarn\.lock$/i,
  marker: new RegExp([BERRY, HEADER, BLOCK].map(({ source }) => source).join('|'), 'm'),
  read: (source) => (BERRY.test(source.text) || /^ {2}linkType: /m.test(source.text) ? readBerry : readClassic)(source),
};
