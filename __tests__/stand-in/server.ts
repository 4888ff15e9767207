/** The stand-in GitHub: its state, served over HTTP on loopback. */
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { type Fault, faultyReply } from './faults.js';
import { answerGraphql } from './graphql.js';
import { type Reply, type Request, type Route, type Urls, bearer, Refusal } from './http.js';
import { routeRest } from './rest.js';
import { State } from './state.js';
import { Uploads } from './uploads.js';

export interface Logged extends Request {
  operation: string;
  token: string;
  /** Whether it counts against the API's rate limit; uploads and blobs do not. */
  api: boolean;
  /** Absent while it waits, and if the connection was dropped. */
  status?: number;
}

/** An operation's name, such as `repos/create-commit-status` or `graphql`, or a test of the request. */
export type Match = string | ((request: Logged) => boolean);

interface Trap<T> {
  match: Match;
  times: number;
  value: T;
}

function spring<T>(traps: Trap<T>[], request: Logged): T | undefined {
  const trap = traps.find(
    ({ match, times }) =>
      times > 0 && (typeof match === 'string' ? match === request.operation : match(request)),
  );
  if (trap) trap.times--;
  return trap?.value;
}

export class GitHub extends State {
  urls!: Urls;
  readonly requests: Logged[] = [];
  /** Requests or replies that GitHub's descriptions rule out. `stop` throws if there are any. */
  readonly violations: string[] = [];
  private uploads!: Uploads;
  private servers: http.Server[] = [];
  private faults: Trap<Fault>[] = [];
  private pauses: Trap<(request: Logged) => unknown>[] = [];

  async start() {
    const [origin, blobs] = [await this.listen(), await this.listen()];
    this.urls = this.settings.enterprise
      ? { server: origin, api: `${origin}/api/v3`, graphql: `${origin}/api/graphql`, runtime: origin, blobs }
      : // Only links use the server's URL. `@actions/artifact` takes a .localhost name for github.com.
        {
          server: 'http://github.localhost',
          api: origin,
          graphql: `${origin}/graphql`,
          runtime: origin,
          blobs,
        };
    this.uploads = new Uploads(this, this.urls);
    return this;
  }

  async stop() {
    for (const server of this.servers) server.close().closeAllConnections();
    await Promise.all(this.servers.map((server) => once(server, 'close')));
    if (this.violations.length) throw new Error(`The stand-in GitHub saw:\n${this.violations.join('\n')}`);
  }

  /** Fails the next matching requests. */
  fail(match: Match, fault: Fault, times = 1) {
    this.faults.push({ match, times, value: fault });
  }

  /** Holds the next matching request, before it takes effect, until `meanwhile` has finished. */
  pause(match: Match, meanwhile: (request: Logged) => unknown) {
    this.pauses.push({ match, times: 1, value: meanwhile });
  }

  /** Forgets the faults and pauses that are still set. */
  recover() {
    this.faults = [];
    this.pauses = [];
  }

  private async listen() {
    const server = http.createServer((incoming, response) => {
      const chunks: Buffer[] = [];
      incoming.on('data', (chunk) => chunks.push(chunk));
      incoming.on('end', async () => {
        const reply = await this.serve(incoming, Buffer.concat(chunks)).catch((error) => {
          this.violations.push(`${incoming.method} ${incoming.url}: ${error.message}`);
          return { status: 400, body: { message: `Stand-in violation: ${error.message}` } };
        });
        if (reply) this.send(response, reply);
        else response.destroy();
      });
    });
    // On a busy machine, closing an idle connection can race with its next request.
    server.keepAliveTimeout = 0;
    this.servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  private async serve(incoming: http.IncomingMessage, bytes: Buffer): Promise<Reply | undefined> {
    const { method = 'GET', headers } = incoming;
    const body =
      bytes.length && headers['content-type']?.includes('json') ? JSON.parse(String(bytes)) : undefined;
    const request = { method, headers, bytes, body, url: new URL(incoming.url!, `http://${headers.host}`) };
    const upload = this.uploads.route(request);
    const route = upload ?? this.routeApi(request);
    const logged: Logged = { ...request, operation: route.operation, token: bearer(request), api: !upload };
    this.requests.push(logged);

    await spring(this.pauses, logged)?.(logged);
    const fault = spring(this.faults, logged);
    if (fault === 'error-after' || fault === 'drop-after') answer(route);
    const reply = fault ? faultyReply(fault, route.operation, this.now) : answer(route);
    logged.status = reply?.status;
    return reply;
  }

  private routeApi(request: Request): Route {
    if (request.url.href === this.urls.graphql) {
      return { operation: 'graphql', answer: () => answerGraphql(this, this.urls, request) };
    }
    const route = routeRest(this, this.urls, request);
    if (!route) throw new Error('no such operation is modelled');
    return route;
  }

  private send(response: http.ServerResponse, { status, headers, body }: Reply) {
    const isJson = body !== undefined && !Buffer.isBuffer(body);
    response.writeHead(status, {
      date: new Date(this.now * 1000).toUTCString(),
      ...(isJson && { 'content-type': 'application/json; charset=utf-8' }),
      ...headers,
    });
    response.end(isJson ? JSON.stringify(body) : body);
  }
}

function answer(route: Route): Reply {
  try {
    return route.answer();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { status: error.status, headers: error.headers, body: { message: error.message } };
  }
}
