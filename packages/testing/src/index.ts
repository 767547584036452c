export { apiClient, type Api } from './api.ts';
export { bareNats } from './bare-nats.ts';
export { cliFor, runCli } from './command.ts';
export { testDatabase } from './database.ts';
export {
  cpe,
  cycloneDx,
  epssFile,
  kevFile,
  malware,
  nvdCve,
  nvdFile,
  osvRecord,
  purlOf,
  VECTORS,
  writeFeeds,
  zipOf,
} from './fixtures.ts';
export { mockServer } from './mock-server.ts';
export { scratchDir, sharedPath } from './paths.ts';
export { hasRelease, RELEASE, releasedCheckout, startCheckout, type RunningCheckout } from './release.ts';
export { testStack, type TestStack } from './stack.ts';
export { eventually } from './wait.ts';
export { zip64 } from './zip64.ts';
export { webhookReceiver, type Receiver } from './receiver.ts';
export { mixedLoad } from './mixed-load.ts';
export { checkBatch, countUnblocked, publishAll, untidyEvents } from './flood.ts';
export { selfSignedCertificate } from './certificate.ts';
export { freezeBackends, freezeHolding } from './backends.ts';
export { hasPgBouncer, pgBouncer } from './pgbouncer.ts';
export { rawPost, type RawHead } from './raw-http.ts';
export { kernelCves, kernels } from './kernels.ts';
export { npmLock, writeTree } from './projects.ts';
