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
