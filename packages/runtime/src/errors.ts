/** A dependency is down, slow or not ready. The message is safe to show to a client, who should try again. */
export class Unavailable extends Error {
  override name = 'Unavailable';
}

/** Input that is refused for good. The message names the fault or the limit, and is safe to show to a client. */
export class Rejected extends Error {
  override name = 'Rejected';
  constructor(
    readonly kind: 'invalid' | 'too_large',
    message: string,
  ) {
    super(message);
  }
}

/** A setting that is wrong, which may show only once a server is asked. A service that meets it at start exits with 78. */
export class BadSetting extends Error {
  override name = 'BadSetting';
}
