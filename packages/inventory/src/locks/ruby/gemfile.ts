// Which gems a Gemfile keeps for development. It is a Ruby program, so only its plain forms are believed.

/** True or false when it is certain. */
type Development = boolean | undefined;

const MAX_CHARS = 256 * 1024;
const MAX_STATEMENT_CHARS = 2000;
const MAX_DEPTH = 20;
const DEVELOPMENT_GROUPS = new Set(['development', 'test']);
/** Stands for a group that is computed. */
const UNKNOWN = '?';

const GEM = /^gem[ (] ?["']([\w.-]+)["'](?=$|[ ,)])/;
const GROUP_BLOCK = /^group[ (](.*)\bdo$/;
const GROUP_OPTION =
  /(?:\bgroups?["']?:|[:"']groups?["']? ?=>) ?(%[iw]\[[^\]]*\]|%[iw]\([^)]*\)|\[[^\]]*\]|[^ ,)]*)(.*)/;
const OPENS = /\bdo(?: ?\|[^|]*\|)?$|(?:^|= ?)(?:if|unless|case|begin|def|while|until|for|class|module)\b/;
/** Other code may ask for any gem, and a block comment or a heredoc hides what is no code. */
const OPAQUE = /\b(?:eval|eval_gemfile|instance_eval|load|send)\b|^=begin|<<[~-]?["']?[A-Z]/;

const withoutStrings = (code: string) => code.replace(/"[^"]*"|'[^']*'/g, '""');

/** Without comments, with single spaces, and with continued lines joined. Undefined when it is too long to be plain. */
function statementsOf(text: string): string[] | undefined {
  if (text.length > MAX_CHARS) return undefined;
  const statements: string[] = [];
  let open = '';
  for (const line of text.split('\n')) {
    if (line === '__END__') break;
    const code = line.replace(/("[^"]*"|'[^']*')|#.*/g, '$1');
    open = `${open} ${code}`.replace(/\s+/g, ' ').trim();
    if (open.length > MAX_STATEMENT_CHARS) return undefined;
    if (/[,[(\\]$/.test(open)) continue;
    statements.push(open);
    open = '';
  }
  return [...statements, open];
}

function groupsIn(list: string): string[] {
  if (/^%[iw]/.test(list)) return list.slice(3, -1).trim().split(' ');
  const items = list.replace(/[[\]()]/g, '').split(',');
  return items
    .map((item) => item.trim())
    .filter((item) => item !== '' && !/^:?optional\b/.test(item))
    .map((item) => /^(?::|:?["'])(\w+)["']?$/.exec(item)?.[1] ?? UNKNOWN);
}

function groupsOfOption(statement: string): string[] {
  const [, list, rest = ''] = GROUP_OPTION.exec(statement) ?? [];
  if (list === undefined) return /\*|, ?[a-z_]\w*\)?$/.test(withoutStrings(statement)) ? [UNKNOWN] : [];
  return /^ ?(?:$|[,)]|if |unless )/.test(rest) ? groupsIn(list) : [UNKNOWN];
}

function developmentOf(groups: string[]): Development {
  if (groups.length === 0 || groups.includes('default') || groups.includes('production')) return false;
  return groups.every((group) => DEVELOPMENT_GROUPS.has(group)) || undefined;
}

export function developmentByGem(text: string): Map<string, Development> {
  const gems = new Map<string, Development>();
  const blocks: string[][] = [];
  let inDoubt = false;

  for (const statement of statementsOf(text) ?? []) {
    const [code, name] = [withoutStrings(statement), GEM.exec(statement)?.[1]];
    const calls = code.match(/\bgem\b/g)?.length ?? 0;
    if (OPAQUE.test(code)) inDoubt = true;
    if (name && calls === 1) {
      const [earlier, now] = [gems.get(name), developmentOf([...blocks.flat(), ...groupsOfOption(statement)])];
      gems.set(name, !gems.has(name) || earlier === true || now === false ? now : earlier);
    } else if (calls > 0 && !developmentOf(blocks.flat())) inDoubt = true;

    if (/^end\b/.test(code)) {
      if (!blocks.pop()) return new Map();
    } else if (OPENS.test(code) && !/\bend$/.test(code)) {
      const list = GROUP_BLOCK.exec(statement)?.[1];
      if (blocks.push(list === undefined ? [] : groupsIn(list)) > MAX_DEPTH) return new Map();
    }
  }
  if (blocks.length > 0) return new Map();
  return inDoubt ? new Map([...gems].filter(([, development]) => !development)) : gems;
}
