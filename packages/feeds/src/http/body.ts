export type Body = AsyncIterable<Uint8Array>;

const MIB = 1024 * 1024;

/** A response that is not what was asked for. Its message quotes nothing of it. */
export class BadBody extends Error {}

export async function readJson(body: Body, maxMib: number): Promise<{ text: string; json: unknown }> {
  const chunks = [];
  let size = 0;
  for await (const chunk of body) {
    if ((size += chunk.length) > maxMib * MIB) throw new BadBody(`it is larger than ${maxMib} MiB`);
    chunks.push(chunk);
  }
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  try {
    return { text, json: JSON.parse(text) };
  } catch {
    throw new BadBody('it is not valid JSON');
  }
}
