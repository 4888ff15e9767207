import type { IncomingHttpHeaders } from 'node:http';
import type { Scope, Token } from './state.js';

export interface Request {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
  /** The parsed body, when it is JSON. */
  body: any;
}

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  /** A Buffer is sent as it is, and anything else as JSON. */
  body?: any;
}

export interface Route {
  /** A REST operation id, `graphql`, `results/CreateArtifact`, `blob/download` and so on. */
  operation: string;
  answer(): Reply;
}

export interface Urls {
  server: string;
  api: string;
  graphql: string;
  /** Where the runner's own services are. */
  runtime: string;
  blobs: string;
}

/** An error that GitHub itself would answer with. Any other error is a violation, and fails the test. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

export const NOT_ACCESSIBLE = 'Resource not accessible by integration';

export function found<T>(value: T | undefined): T {
  if (value === undefined) throw new Refusal(404, 'Not Found');
  return value;
}

export function demand(token: Token, scope: Scope, level: 'read' | 'write') {
  const held = token.permissions[scope];
  if (held === 'write' || held === level) return;
  throw new Refusal(403, NOT_ACCESSIBLE, {
    'x-accepted-github-permissions': `${scope.replace('-', '_')}=${level}`,
  });
}

export const bearer = (request: Request) => request.headers.authorization?.split(' ')[1] ?? '';
