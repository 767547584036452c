export type Body = AsyncIterable<Uint8Array>;

const MIB = 1024 * 1024;

/** A response that is not what was asked for. Its message quotes nothing of it. */
export class BadBody extends Error {}

export async function readText(body: Body, maxMib: number): Promise<string> {
  const chunks = [];
  let size = 0;
  for await (const chunk of body) {
    if ((size += chunk.length) > maxMib * MIB) throw new BadBody(`it is larger than ${maxMib} MiB`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

export async function readJson(body: Body, maxMib: number): Promise<unknown> {
  const text = await readText(body, maxMib);
  try {
    return JSON.parse(text);
  } catch {
    throw new BadBody('it is not valid JSON');
  }
}
