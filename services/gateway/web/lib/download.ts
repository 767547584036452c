const KEEP_MS = 60_000;

/** A link to the API would lack the CSRF header, so a file is fetched first and saved from memory. */
export function download(fileName: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}
