import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir } from './paths.ts';

/** `altNames` are such as `DNS:localhost` and `IP:127.0.0.1`. */
export function selfSignedCertificate(commonName: string, altNames: string[], { expired = false } = {}) {
  const dir = scratchDir();
  const [keyFile, certFile] = [join(dir, 'key.pem'), join(dir, 'cert.pem')];
  const subject = ['-subj', `/CN=${commonName}`, '-addext', `subjectAltName=${altNames.join()}`];
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', keyFile];
  execFileSync('openssl', ['req', '-x509', '-days', '2', ...key, ...subject, '-out', certFile], { stdio: 'ignore' });
  // Only a certificate that is signed anew can be given no days at all.
  if (expired)
    execFileSync('openssl', ['x509', '-in', certFile, '-signkey', keyFile, '-days', '0', '-out', certFile], {
      stdio: 'ignore',
    });
  return { certFile, key: readFileSync(keyFile), cert: readFileSync(certFile) };
}
