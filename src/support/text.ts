import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** The web's own decoding: UTF-8, or whatever a byte order mark says. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}
