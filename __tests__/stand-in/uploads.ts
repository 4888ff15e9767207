/** The services behind `@actions/artifact`: results and blobs on github.com, containers on Enterprise Server. */
import { gunzipSync } from 'node:zlib';
import { type Reply, type Request, type Route, type Urls, bearer, found, Refusal } from './http.js';
import { type Run, type State, isoTime } from './state.js';

const RESULTS = '/twirp/github.actions.results.api.v1.ArtifactService/';

interface Upload {
  run: Run;
  name: string;
  contentType?: string;
  blocks: Map<string, Buffer>;
  bytes?: Buffer;
  gzipped: Set<string>;
}

/** A job's ACTIONS_RUNTIME_TOKEN: the client reads the run's and the job's ids out of it. */
export function runtimeToken(run: Run) {
  const claims = Buffer.from(JSON.stringify({ scp: `Actions.Results:${run.id}:job` }));
  return `e30.${claims.toString('base64url')}.unsigned`;
}

export class Uploads {
  private readonly all: Upload[] = [];

  constructor(
    private readonly state: State,
    private readonly urls: Urls,
  ) {}

  route(request: Request): Route | undefined {
    const { origin, pathname } = request.url;
    if (origin === this.urls.blobs) {
      const operation = request.method === 'GET' ? 'blob/download' : 'blob/upload';
      return { operation, answer: () => this.blob(request) };
    }
    if (pathname.startsWith(RESULTS) && !this.state.settings.enterprise) {
      const method = pathname.slice(RESULTS.length);
      return { operation: `results/${method}`, answer: () => this.results(method, request) };
    }
    if (pathname.startsWith('/_apis/') && this.state.settings.enterprise) {
      return { operation: `container/${request.method}`, answer: () => this.container(request) };
    }
    return undefined;
  }

  private runOf(request: Request) {
    const run = this.state.runs.find((candidate) => runtimeToken(candidate) === bearer(request));
    if (!run) throw new Refusal(401, 'Bad credentials');
    return run;
  }

  private begin(run: Run, name: string, contentType?: string) {
    return this.all.push({ run, name, contentType, blocks: new Map(), gzipped: new Set() }) - 1;
  }

  private latest(run: Run, name: string | null) {
    return found(this.all.findLast((upload) => upload.run === run && upload.name === name));
  }

  private results(method: string, request: Request): Reply {
    const run = this.runOf(request);
    const { name, name_filter: filter, mime_type: contentType = 'application/zip' } = request.body;
    const stored = this.state.artifacts.filter((artifact) => artifact.run === run);
    const existing = stored.find((artifact) => artifact.name === name);
    const done = (fields: object) => ({ status: 200, body: { ok: true, ...fields } });
    if (existing && method !== 'DeleteArtifact') {
      const msg = 'an artifact with this name already exists on the workflow run';
      return { status: 409, body: { code: 'already_exists', msg } };
    }
    switch (method) {
      case 'CreateArtifact':
        return done({
          signed_upload_url: `${this.urls.blobs}/account/uploads/${this.begin(run, name, contentType)}?sig=signed`,
        });
      case 'FinalizeArtifact': {
        const upload = this.latest(run, name);
        const { id } = this.state.addArtifact(run, name, found(upload.bytes), upload.contentType);
        return done({ artifact_id: String(id) });
      }
      case 'DeleteArtifact':
        this.state.deleteArtifacts((artifact) => artifact === existing);
        return done({ artifact_id: String(found(existing).id) });
      case 'ListArtifacts': {
        const artifacts = stored
          .filter((artifact) => !filter || artifact.name === filter)
          .map((artifact) => ({
            workflow_run_backend_id: String(run.id),
            workflow_job_run_backend_id: 'job',
            database_id: String(artifact.id),
            name: artifact.name,
            size: String(artifact.bytes.length),
            created_at: isoTime(artifact.createdAt),
          }));
        return { status: 200, body: { artifacts } };
      }
      default:
        throw new Error('this method is not modelled');
    }
  }

  private blob({ method, url, headers, bytes }: Request): Reply {
    if (headers.authorization) throw new Error('a token was sent to the blob store');
    const id = Number(url.pathname.split('/').at(-1));
    if (method === 'GET') {
      const artifact = found(this.state.artifacts.find((candidate) => candidate.id === id));
      return { status: 200, headers: { 'content-type': artifact.contentType }, body: artifact.bytes };
    }
    const upload = found(this.all[id]);
    if (url.searchParams.get('comp') === 'block') {
      upload.blocks.set(url.searchParams.get('blockid')!, bytes);
    } else {
      const ids = [...bytes.toString().matchAll(/<Latest>(.*?)<\/Latest>/g)];
      upload.bytes = Buffer.concat(ids.map(([, block]) => found(upload.blocks.get(block!))));
    }
    return { status: 201 };
  }

  private container(request: Request): Reply {
    const { method, url, headers, bytes, body } = request;
    const run = this.runOf(request);
    if (method === 'POST') {
      const address = `${this.urls.runtime}/_apis/resources/Containers/${this.begin(run, body.Name)}`;
      return { status: 201, body: { name: body.Name, fileContainerResourceUrl: address } };
    }
    if (method === 'PUT') {
      const upload = found(this.all[Number(url.pathname.split('/').at(-1))]);
      const file = url.searchParams.get('itemPath')!.slice(upload.name.length + 1);
      const offset = Number(/\d+/.exec(headers['content-range']!));
      const before = upload.blocks.get(file)?.subarray(0, offset) ?? Buffer.alloc(0);
      upload.blocks.set(file, Buffer.concat([before, bytes]));
      if (headers['content-encoding'] === 'gzip') upload.gzipped.add(file);
      return { status: 201, body: {} };
    }
    const { name, blocks, gzipped } = this.latest(run, url.searchParams.get('artifactName'));
    const files = [...blocks].map(([file, data]) => [file, gzipped.has(file) ? gunzipSync(data) : data]);
    // This older service lets a run write the same name again.
    this.state.deleteArtifacts((artifact) => artifact.run === run && artifact.name === name);
    this.state.addArtifact(run, name, Object.fromEntries(files));
    return { status: 200, body: {} };
  }
}
