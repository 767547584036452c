import { messageOf } from '@assay/text';
import {
  context,
  propagation,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Attributes,
  type Context,
  type Span,
  type SpanOptions,
} from '@opentelemetry/api';

export type { Span };

const tracer = trace.getTracer('assay');
let enabled = false;

/** Exports traces when a standard OTLP endpoint is set. Otherwise the SDK is not loaded and spans cost nothing. */
export async function start(service: string): Promise<() => Promise<void>> {
  const { env } = process;
  const wanted = env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT;
  if (!wanted || env.OTEL_SDK_DISABLED === 'true') return () => Promise.resolve();
  env.OTEL_METRICS_EXPORTER ??= 'none';
  env.OTEL_LOGS_EXPORTER ??= 'none';
  const { NodeSDK } = await import('@opentelemetry/sdk-node');
  const sdk = new NodeSDK({ serviceName: env.OTEL_SERVICE_NAME || service });
  sdk.start();
  enabled = true;
  return () => sdk.shutdown();
}

export const currentSpan = (): Span | undefined => (enabled ? trace.getActiveSpan() : undefined);
export const currentTraceId = (): string | undefined => currentSpan()?.spanContext().traceId;

/** The W3C header that continues the current trace elsewhere. */
export function traceparent(): string | undefined {
  if (!enabled) return undefined;
  const carrier: { traceparent?: string } = {};
  propagation.inject(context.active(), carrier);
  return carrier.traceparent;
}

function within<Result>(name: string, options: SpanOptions, parent: Context, work: () => Promise<Result>) {
  return tracer.startActiveSpan(name, options, parent, async (span) => {
    try {
      return await work();
    } catch (error) {
      span.setStatus({ code: SpanStatusCode.ERROR, message: messageOf(error) });
      throw error;
    } finally {
      span.end();
    }
  });
}

/** A call to another system, traced only as part of some trace, so that background polling leaves none. */
export function outgoing<Result>(name: string, attributes: Attributes, work: () => Promise<Result>): Promise<Result> {
  return currentSpan() ? within(name, { kind: SpanKind.CLIENT, attributes }, context.active(), work) : work();
}

/** Work that arrives from outside. It continues the sender's trace, or starts one. */
export function incoming<Result>(
  name: string,
  parent: string | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  if (!enabled) return work();
  return within(name, { kind: SpanKind.SERVER }, propagation.extract(ROOT_CONTEXT, { traceparent: parent }), work);
}

/** Work done once for several requests. It belongs to the first sampled one's trace and links to the others. */
export function shared<Result>(name: string, callers: { span: Span | undefined }[], work: () => Promise<Result>) {
  if (!enabled) return work();
  const spans = callers.flatMap(({ span }) => span ?? []);
  const parent = spans.find((span) => span.isRecording()) ?? spans[0];
  if (!parent) return context.with(ROOT_CONTEXT, work);
  const links = spans.filter((span) => span !== parent).map((span) => ({ context: span.spanContext() }));
  return within(name, { links }, trace.setSpan(ROOT_CONTEXT, parent), work);
}
