import { type Reply, type Request, type Route, type Urls, bearer, demand, found, Refusal } from './http.js';
import { checkReply, checkRequest, describeOperations } from './openapi.js';
import * as shape from './shapes.js';
import { type Scope, type State, type Token, OWNER, REPO } from './state.js';

interface Call {
  state: State;
  urls: Urls;
  token: Token;
  request: Request;
  /** Path and query parameters. */
  params: any;
}

type Handler = [needs: `${Scope}:${'read' | 'write'}` | 'metadata', answer: (call: Call) => Reply];

const MAX_COMMENT_LENGTH = 65_536;
const MAX_DESCRIPTION_LENGTH = 140;
const MAX_STATUSES = 1000;
const MAX_COMPARED_FILES = 300;
const MAX_INLINE_CONTENT_BYTES = 2 ** 20;

const ok = (body: unknown, status = 200): Reply => ({ status, body });

function invalid(when: unknown, message: string) {
  if (when) throw new Refusal(422, message);
}

function paged<T>({ request, params }: Call, all: T[], show: (page: T[]) => unknown): Reply {
  const size = Math.min(Number(params.per_page ?? 30), 100);
  const page = Number(params.page ?? 1);
  const next = new URL(request.url);
  next.searchParams.set('page', String(page + 1));
  const headers = page * size < all.length ? { link: `<${next}>; rel="next"` } : undefined;
  return { status: 200, headers, body: show(all.slice((page - 1) * size, page * size)) };
}

const pullNumbered = (state: State, number: string) => found(state.pulls[Number(number) - 1]);
const runWithId = ({ state, params }: Call) =>
  found(state.runs.find(({ id }) => id === Number(params.run_id)));
const commitAt = (state: State, ref = 'main') => found(state.commits.resolve(ref));

function commentWithId({ state, params }: Call) {
  const all = state.pulls.flatMap((pull) => pull.comments.map((comment) => ({ pull, comment })));
  return found(all.find(({ comment }) => comment.id === Number(params.comment_id)));
}

function commentText({ request }: Call): string {
  invalid(request.body.body.length > MAX_COMMENT_LENGTH, 'Body is too long (maximum is 65536 characters)');
  return request.body.body;
}

function getContent({ state, request, params }: Call): Reply {
  const bytes = found(state.commits.read(commitAt(state, params.ref), params.path));
  const accept = request.headers.accept ?? '';
  if (accept.includes('.raw'))
    return { ...ok(bytes), headers: { 'content-type': `${accept}; charset=utf-8` } };
  const inline = bytes.length <= MAX_INLINE_CONTENT_BYTES;
  const content = inline ? bytes.toString('base64') : '';
  return ok({
    type: 'file',
    path: params.path,
    size: bytes.length,
    encoding: inline ? 'base64' : 'none',
    content,
  });
}

function compare(call: Call): Reply {
  const { state, params } = call;
  const [base, head] = [commitAt(state, params.base), commitAt(state, params.head)];
  const [ofBase, ofHead] = [state.commits.ancestors(base), state.commits.ancestors(head)];
  const mergeBase = found(ofHead.find((sha) => ofBase.includes(sha)));
  const ahead = ofHead.filter((sha) => !ofBase.includes(sha)).reverse();
  const behind = ofBase.filter((sha) => !ofHead.includes(sha)).length;
  const files = state.commits.changedFiles(mergeBase, head).slice(0, MAX_COMPARED_FILES);
  return paged(call, ahead, (page) => ({
    status: ahead.length ? (behind ? 'diverged' : 'ahead') : behind ? 'behind' : 'identical',
    ahead_by: ahead.length,
    behind_by: behind,
    total_commits: ahead.length,
    base_commit: shape.commit(state, base),
    merge_base_commit: shape.commit(state, mergeBase),
    commits: page.map((sha) => shape.commit(state, sha)),
    files: Number(params.page ?? 1) === 1 ? files : [],
  }));
}

function createStatus({ state, token, request, params: { sha } }: Call): Reply {
  const { context = 'default', description = null, target_url: targetUrl = null } = request.body;
  const earlier = state.statuses.filter((status) => status.sha === sha && status.context === context);
  invalid(state.commits.resolve(sha) !== sha, `No commit found for SHA: ${sha}`);
  invalid(
    description?.length > MAX_DESCRIPTION_LENGTH,
    'description is too long (maximum is 140 characters)',
  );
  invalid(/[\u{10000}-\u{10ffff}]/u.test(description), "description doesn't accept 4-byte Unicode");
  invalid(earlier.length >= MAX_STATUSES, 'This SHA and context has reached the maximum number of statuses.');
  const details = { sha, context, description, targetUrl, state: request.body.state, creator: token.login };
  return ok(shape.status(state.addStatus(details)), 201);
}

function requestReviewers({ state, urls, token, request, params }: Call): Reply {
  const pull = pullNumbered(state, params.pull_number);
  const { reviewers = [], team_reviewers: teams = [] } = request.body;
  const people: string[] = reviewers.map((login: string) => state.findPerson(login));
  const outsider = people.some((login) => (state.people.get(login) ?? 'none') === 'none');
  invalid(outsider, 'Reviews may only be requested from collaborators.');
  invalid(
    teams.length && !token.permissions.members,
    'Could not resolve to a node with the global id of the team.',
  );
  invalid(people.includes(pull.author), 'Review cannot be requested from pull request author.');
  state.tick();
  pull.reviewRequests.push(...people, ...teams);
  return ok(shape.pull(state, urls, pull), 201);
}

function listArtifacts(call: Call): Reply {
  const { state, params } = call;
  const all = state.artifacts
    .filter(({ name }) => params.name === undefined || name === params.name)
    .filter(({ run }) => !state.settings.enterprise || run.conclusion)
    // GitHub states no order, so this one is neither oldest nor newest first.
    .sort((a, b) => ((a.id * 7) % 11) - ((b.id * 7) % 11));
  return paged(call, all, (page) => ({ total_count: all.length, artifacts: page.map(shape.artifact) }));
}

const HANDLERS: Record<string, Handler> = {
  'users/get-authenticated': [
    'metadata',
    ({ token }) => {
      if (token.login.endsWith('[bot]')) throw new Refusal(403, 'Resource not accessible by integration');
      throw new Error('personal tokens are not modelled');
    },
  ],
  'pulls/list': [
    'pull-requests:read',
    (call) => {
      const { state: wanted = 'open', base, head } = call.params;
      const all = call.state.pulls
        .filter((pull) => wanted === 'all' || (pull.state === 'OPEN') === (wanted === 'open'))
        .filter((pull) => !base || pull.baseBranch === base)
        .filter((pull) => !head || shape.headLabel(pull) === head);
      return paged(call, all.reverse(), (page) =>
        page.map((pull) => shape.pull(call.state, call.urls, pull)),
      );
    },
  ],
  'pulls/get': [
    'pull-requests:read',
    ({ state, urls, params }) => ok(shape.pull(state, urls, pullNumbered(state, params.pull_number))),
  ],
  'pulls/request-reviewers': ['pull-requests:write', requestReviewers],
  'issues/create-comment': [
    'pull-requests:write',
    (call) => {
      const pull = pullNumbered(call.state, call.params.issue_number);
      const comment = call.state.addComment(pull, call.token.login, commentText(call));
      return ok(shape.comment(call.urls, pull, comment), 201);
    },
  ],
  'issues/update-comment': [
    'pull-requests:write',
    (call) => {
      const { pull, comment } = commentWithId(call);
      call.state.edit(comment, commentText(call), call.token.login);
      return ok(shape.comment(call.urls, pull, comment));
    },
  ],
  'issues/delete-comment': [
    'pull-requests:write',
    (call) => {
      const { pull, comment } = commentWithId(call);
      call.state.deleteComment(pull, comment, call.token.login);
      return { status: 204 };
    },
  ],
  'repos/get-content': ['contents:read', getContent],
  'git/get-commit': [
    'contents:read',
    ({ state, params }) => ok(shape.commit(state, commitAt(state, params.commit_sha))),
  ],
  'repos/list-commits': [
    'contents:read',
    (call) => {
      const all = call.state.commits.ancestors(commitAt(call.state, call.params.sha));
      return paged(call, all, (page) => page.map((sha) => shape.commit(call.state, sha)));
    },
  ],
  'repos/compare-commits': ['contents:read', compare],
  'repos/list-commit-statuses-for-ref': [
    'statuses:read',
    (call) => {
      const sha = commitAt(call.state, call.params.ref);
      const all = call.state.statuses.filter((status) => status.sha === sha);
      return paged(call, all.reverse(), (page) => page.map(shape.status));
    },
  ],
  'repos/create-commit-status': ['statuses:write', createStatus],
  'repos/get-collaborator-permission-level': [
    'metadata',
    ({ state, params }) => {
      const login = found(state.findPerson(params.username));
      return ok(shape.permission(login, state.people.get(login)!));
    },
  ],
  'repos/list-collaborators': [
    'metadata',
    (call) => {
      const all = [...call.state.people]
        .map(([login, role]) => shape.collaborator(login, role))
        .filter(({ permissions }) => permissions[call.params.permission ?? 'pull']);
      return paged(call, all, (page) => page);
    },
  ],
  'actions/list-artifacts-for-repo': ['actions:read', listArtifacts],
  'actions/get-workflow-run': [
    'actions:read',
    (call) => ok(shape.run(call.state, call.urls, runWithId(call))),
  ],
  'actions/list-workflow-runs-for-repo': [
    'actions:read',
    (call) => {
      const { state, urls, params } = call;
      const all = state.runs.filter(
        ({ headSha, event }) => headSha === params.head_sha && event === params.event,
      );
      return paged(call, all.reverse(), (page) => ({
        total_count: all.length,
        workflow_runs: page.map((run) => shape.run(state, urls, run)),
      }));
    },
  ],
  'actions/list-jobs-for-workflow-run': [
    'actions:read',
    (call) => {
      const { jobs } = runWithId(call);
      return paged(call, jobs, (page) => ({ total_count: jobs.length, jobs: page.map(shape.job) }));
    },
  ],
  'actions/download-artifact': [
    'actions:read',
    ({ state, urls, params }) => {
      const artifact = found(state.artifacts.find(({ id }) => id === Number(params.artifact_id)));
      if (artifact.expired) throw new Refusal(410, 'Artifact has expired');
      return { status: 302, headers: { location: `${urls.blobs}/downloads/${artifact.id}?sig=signed` } };
    },
  ],
};

const OPERATIONS = describeOperations(Object.keys(HANDLERS));

export function authenticate(state: State, request: Request): Token {
  const token = state.tokens.get(bearer(request));
  if (!token) throw new Refusal(401, 'Bad credentials');
  return token;
}

export function routeRest(state: State, urls: Urls, request: Request): Route | undefined {
  const address = request.url.origin + request.url.pathname;
  if (!address.startsWith(urls.api)) return undefined;
  const pathname = address.slice(urls.api.length);
  const operation = OPERATIONS.find(
    ({ method, pattern }) => method === request.method && pattern.test(pathname),
  );
  if (!operation) return undefined;
  const answer = () => {
    const groups = Object.entries(operation.pattern.exec(pathname)?.groups ?? {});
    const path = Object.fromEntries(groups.map(([name, value]) => [name, decodeURIComponent(value)]));
    checkRequest(operation, request, path);
    const token = authenticate(state, request);
    if (path.repo && (path.owner !== OWNER || path.repo !== REPO)) throw new Refusal(404, 'Not Found');
    const [needs, handle] = HANDLERS[operation.id]!;
    if (needs !== 'metadata') demand(token, ...(needs.split(':') as [Scope, 'read' | 'write']));
    const params = { ...path, ...Object.fromEntries(request.url.searchParams) };
    return checkReply(operation, handle({ state, urls, token, request, params }));
  };
  return { operation: operation.id, answer };
}
