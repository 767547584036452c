const TOML_START = String.raw`(?:[ \t]*(?:#.*)?\n)*[ \t]*(?:\[|[\w-]+[ \t]*=)`;

/** Matches text that starts as TOML does, and has a line that starts with each of the patterns. */
export const tomlMarker = (...lines: RegExp[]) =>
  new RegExp(`^${lines.map(({ source }) => String.raw`(?=(?:[^]*\n)?[ \t]*(?:${source}))`).join('')}${TOML_START}`);
