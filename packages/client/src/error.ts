/** A call that did not get its answer. */
export class AssayError extends Error {
  override readonly name: string = 'AssayError';
  /** The HTTP status, or undefined when no whole response came. Then `cause` says why. */
  readonly status: number | undefined;
  /** What is wrong, in the server's words if it gave any. */
  readonly detail: string;

  constructor(url: string, failure: { status: number; detail: string } | { cause: unknown }) {
    if ('status' in failure) super(`${url} answered ${failure.status}: ${failure.detail}`);
    else super(`Cannot reach ${url}`, failure);
    this.status = 'status' in failure ? failure.status : undefined;
    this.detail = 'status' in failure ? failure.detail : this.message;
  }
}
