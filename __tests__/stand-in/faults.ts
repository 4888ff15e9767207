import { type Reply, NOT_ACCESSIBLE } from './http.js';

/** `-after` means that the request took effect, and only its reply was lost. */
export const FAULTS = [
  'error-before',
  'error-after',
  'drop-before',
  'drop-after',
  'rate-limit',
  'secondary-rate-limit',
  'forbidden',
] as const;

/** A named fault, or the exact reply to give in place of the real one. */
export type Fault = (typeof FAULTS)[number] | Reply;

/** No reply means that the connection is dropped. */
export function faultyReply(fault: Fault, operation: string, now: number): Reply | undefined {
  switch (fault) {
    case 'error-before':
    case 'error-after':
      return { status: 502, body: { message: 'Server Error' } };
    case 'drop-before':
    case 'drop-after':
      return undefined;
    case 'rate-limit': {
      const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(now + 1) };
      const message = 'API rate limit exceeded for installation.';
      return operation === 'graphql'
        ? { status: 200, headers, body: { errors: [{ type: 'RATE_LIMITED', message }] } }
        : { status: 403, headers, body: { message } };
    }
    case 'secondary-rate-limit':
      return {
        status: 403,
        headers: { 'retry-after': '1' },
        body: { message: 'You have exceeded a secondary rate limit.' },
      };
    case 'forbidden':
      return { status: 403, body: { message: NOT_ACCESSIBLE } };
    default:
      return fault;
  }
}
