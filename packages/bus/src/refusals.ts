// Tells a broker that refuses the settings, which no wait mends, from one that is away.
import { BadSetting } from '@assay/runtime';
import { ErrorCode, NatsError } from 'nats';

/** Node's codes for a certificate that does not verify. */
const UNVERIFIED = /CERT|^UNABLE_TO_|^INVALID_(CA|PURPOSE)$|^PATH_LENGTH_EXCEEDED$/;
/** The alerts with which a server turns down a client's certificate, or the lack of one. */
const CLIENT_REFUSED = /^ERR_SSL_.*ALERT_.*(CERTIFICATE|UNKNOWN_CA)/;

export const isAuthError = (error: unknown): error is NatsError => error instanceof NatsError && error.isAuthError();

export const refusesCertificate = (error: unknown): error is Error =>
  error instanceof Error && CLIENT_REFUSED.test(String((error as NodeJS.ErrnoException).code));

/** `credentials` are the names of the settings that supplied them. */
export function connectionRefusal(error: unknown, credentials: string[], usesTls: boolean): BadSetting | undefined {
  if (isAuthError(error)) {
    return new BadSetting(
      credentials.length > 0
        ? `${credentials.join(', ')}: the broker refused the credentials (${error.code})`
        : 'The broker requires credentials. Set NATS_USER and NATS_PASSWORD, NATS_TOKEN or NATS_CREDS_FILE',
    );
  }
  if (!(error instanceof Error)) return undefined;
  const code = String((error as NodeJS.ErrnoException).code);
  if (code === String(ErrorCode.ServerOptionNotAvailable))
    return new BadSetting('NATS_URL: the broker does not offer TLS, which tls:// or a NATS_TLS_ file asks for');
  if (CLIENT_REFUSED.test(code))
    return new BadSetting(
      `NATS_TLS_CERT_FILE, NATS_TLS_KEY_FILE: the broker requires a client certificate that it trusts (${code})`,
    );
  if (!UNVERIFIED.test(code)) return undefined;
  const check = usesTls ? 'Check the host in NATS_URL' : 'Use tls:// in NATS_URL, and check its host';
  return new BadSetting(`The broker's certificate does not verify. ${check}, and NATS_TLS_CA_FILE`, { cause: error });
}

const LIMITS = "Raise the account's JetStream limits, or set NATS_MAX_BYTES to what they allow";

/** What to do, by the code with which JetStream refuses a new stream. */
const STREAM_REMEDIES: Record<number, string> = {
  10002: LIMITS,
  10027: 'The account of NATS_URL must allow eight streams for Assay',
  10047: LIMITS,
  10065: "Another stream in the account of NATS_URL has Assay's subjects",
  10074: 'Set NATS_STREAM_REPLICAS to 1, or use a cluster',
  10120: 'Set NATS_STREAM_REPLICAS to a number for which the account has limits',
  10122: LIMITS,
};

export const isMissing = (error: unknown) => error instanceof NatsError && error.api_error?.code === 404;

export const jetStreamCode = (error: unknown) => (error instanceof NatsError ? error.api_error?.err_code : undefined);

export function streamRefusal(error: unknown, stream: string): BadSetting | undefined {
  const remedy = STREAM_REMEDIES[jetStreamCode(error) ?? 0];
  if (!remedy) return undefined;
  return new BadSetting(
    `The broker refuses the stream ${stream}: ${(error as NatsError).api_error?.description}. ${remedy}`,
  );
}
