/** A file is damaged, or past a limit. The message reads on after the file's name and line. */
export class FileFault extends Error {
  constructor(
    message: string,
    readonly line?: number,
    /** From the folder of the file that was read, when the fault is in another. */
    readonly file?: string,
  ) {
    super(message);
  }
}

const MAX_SHOWN = 120;

/** Text from a file, for a report or a message. An address in it may hold a password or a token, and CI logs are kept. */
export const shown = (text: string) =>
  text
    .replace(/\/\/[^/\s]*@/g, '//')
    .replace(/\?\S*/g, '')
    .slice(0, MAX_SHOWN);
