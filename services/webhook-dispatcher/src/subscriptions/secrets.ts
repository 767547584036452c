import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

const [NONCE_BYTES, TAG_BYTES] = [12, 16];

/** Encrypts signing secrets with the first key, bound to their subscription, and decrypts with any. */
export function secretBox(current: string, previous: string[] = []) {
  const derive = (key: string) => Buffer.from(hkdfSync('sha256', key, '', 'assay webhook secrets', 32));
  const [sealing, ...older] = [derive(current), ...previous.map(derive)] as [Buffer, ...Buffer[]];

  return {
    seal(secret: string, subscriptionId: string): string {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv('aes-256-gcm', sealing, nonce).setAAD(Buffer.from(subscriptionId));
      return Buffer.concat([nonce, cipher.update(secret), cipher.final(), cipher.getAuthTag()]).toString('base64');
    },

    open(sealed: string, subscriptionId: string): string {
      const data = Buffer.from(sealed, 'base64');
      for (const key of [sealing, ...older]) {
        const decipher = createDecipheriv('aes-256-gcm', key, data.subarray(0, NONCE_BYTES));
        decipher.setAAD(Buffer.from(subscriptionId)).setAuthTag(data.subarray(-TAG_BYTES));
        try {
          return Buffer.concat([decipher.update(data.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
        } catch {
          continue;
        }
      }
      throw new Error(
        `Neither WEBHOOK_ENCRYPTION_KEY nor WEBHOOK_PREVIOUS_KEYS opens the secret of subscription ${subscriptionId}`,
      );
    },
  };
}

export type SecretBox = ReturnType<typeof secretBox>;
