type Inventory = { components: object[]; unchecked: object[] };

const NAME = String.raw`([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*`;
const PINNED = new RegExp(String.raw`^${NAME}\(?\s*===?\s*([\w.!+-]+)\s*\)?$`);
const UNPINNED = new RegExp(String.raw`^${NAME}(\(?\s*([<>]|[~!=]=).*)?$`);
const FROM_ELSEWHERE = new RegExp(
  String.raw`^(-e\s|--editable|[.~/]|[a-z+]+://|${NAME}@\s*[a-z+]+:)|\.(whl|zip|tar\.gz)$`,
);
const INCLUDE = /^(-r|-c|--requirement|--constraint)/;
const OPTION = /^(--[a-z-]+|-[if])\b/;

/** Lines without their comments, joined where they end in a backslash, each with the number of its first line. */
function* logicalLines(text: string): Iterable<[content: string, line: number]> {
  let [held, start] = ['', 1];
  for (const [at, physical] of [...text.split(/\r\n?|\n/), ''].entries()) {
    if (held === '') start = at + 1;
    held += physical.replace(/(^|\s)#.*/, '').trimEnd();
    if (held.endsWith('\\')) held = `${held.slice(0, -1)} `;
    else {
      if (held.trim()) yield [held.trim(), start];
      held = '';
    }
  }
}

export function readRequirements(text: string): Inventory {
  const inventory: Inventory = { components: [], unchecked: [] };
  const unreadable: number[] = [];
  for (const [content, line] of logicalLines(text)) {
    const requirement = content.replace(/\s--[a-z].*|;.*/, '').trim();
    const [, name, version] = PINNED.exec(requirement) ?? [];
    // An address may hold a password or a token, and this text ends up in CI logs.
    const skip = (reason: string) =>
      inventory.unchecked.push({
        name: content
          .replace(/\/\/[^/\s]*@/, '//')
          .replace(/\?\S*/, '')
          .slice(0, 120),
        line,
        reason,
      });

    if (name && version)
      inventory.components.push({
        ref: null,
        purl: `pkg:pypi/${name}@${encodeURIComponent(version)}`,
        name,
        version,
        line,
      });
    else if (INCLUDE.test(requirement)) skip('it names another file. Scan that too');
    else if (FROM_ELSEWHERE.test(requirement)) skip('it does not come from a registry');
    else if (UNPINNED.test(requirement)) skip('it is not pinned with ==');
    else if (!OPTION.test(requirement)) {
      skip('it is not a requirement');
      unreadable.push(line);
    }
  }
  if (unreadable.length > inventory.components.length + inventory.unchecked.length - unreadable.length) {
    throw new Error(
      `it is not an SBOM, a package-lock.json or a requirements.txt (line ${unreadable[0]} is no requirement)`,
    );
  }
  return inventory;
}
