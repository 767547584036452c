const randomBytes = (length: number) => crypto.getRandomValues(new Uint8Array(length));

export const randomBase64 = (bytes: number) => btoa(String.fromCharCode(...randomBytes(bytes)));

/** Browsers keep `crypto.randomUUID` from pages that are not on HTTPS or loopback. */
export function randomUuid(): string {
  const hex = Array.from(randomBytes(15), (byte) => byte.toString(16).padStart(2, '0')).join('');
  return hex.replace(/(.{8})(.{4})(.{3})(.{3})/, '$1-$2-4$3-8$4-');
}
