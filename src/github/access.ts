import { allNodes, attempt, PAGE_INFO, query, unlessStatus, type Api, type Connection } from './api.js';

export type Role = 'admin' | 'write' | 'read' | 'none';

/** Past this many people, one list is cheaper than a request for each. */
const MOST_SINGLE_LOOKUPS = 2;
const TEAMS_PER_QUERY = 100;

/** By lower-case handle. */
export function lookUpAccess(api: Api, users: string[]): Promise<Map<string, Role>> {
  return attempt("read people's permissions", 'contents: read', async () => {
    const access = new Map(users.length > MOST_SINGLE_LOOKUPS ? await listRoles(api) : []);
    for (const user of users.map((handle) => handle.toLowerCase())) {
      // The list is reported to leave out some people whose access comes through a team.
      access.set(user, access.get(user) ?? (await readRole(api, user)));
    }
    return access;
  });
}

async function readRole(api: Api, user: string): Promise<Role> {
  const request = api.octokit.repos.getCollaboratorPermissionLevel({ ...api.repo, username: user.slice(1) });
  const permission = (await unlessStatus(request, 404))?.data.permission;
  return (['admin', 'write', 'read'] as const).find((level) => level === permission) ?? 'none';
}

async function listRoles(api: Api): Promise<[string, Role][]> {
  const request = api.octokit.paginate(api.octokit.repos.listCollaborators, { ...api.repo, per_page: 100 });
  // Not every token may list them, and each can still be asked about.
  return ((await unlessStatus(request, 403, 404)) ?? []).map(({ login, permissions }) => {
    const belowAdmin = permissions?.push ? 'write' : 'read';
    return [`@${login.toLowerCase()}`, permissions?.admin ? 'admin' : belowAdmin];
  });
}

type Members = Connection<{ login: string }>;

/** Active members, those of nested teams included, by lower-case team. A team that cannot be seen is left out. */
export async function lookUpTeams(api: Api, teams: string[]): Promise<Map<string, string[]>> {
  const found = new Map<string, string[]>();
  for (let start = 0; start < teams.length; start += TEAMS_PER_QUERY) {
    const batch = teams.slice(start, start + TEAMS_PER_QUERY);
    const pages = await memberPages(api, batch, null);
    for (const [index, team] of batch.entries()) {
      const first = pages[index];
      if (!first) continue;
      const members = await allNodes(first, async (after) => {
        const [page] = await memberPages(api, [team], after);
        if (!page) throw new Error(`${team} could not be read to its end`);
        return page;
      });
      found.set(
        team.toLowerCase(),
        members.map(({ login }) => `@${login}`),
      );
    }
  }
  return found;
}

async function memberPages(
  api: Api,
  teams: string[],
  after: string | null,
): Promise<(Members | undefined)[]> {
  const fields = teams.map((team, index) => {
    const [org, slug] = team
      .slice(1)
      .split('/')
      .map((part) => JSON.stringify(part.toLowerCase()));
    const members = `members(first: 100, after: $after, membership: ALL) { ${PAGE_INFO} nodes { login } }`;
    return `t${index}: organization(login: ${org ?? ''}) { team(slug: ${slug ?? ''}) { ${members} } }`;
  });
  type TeamsReply = Record<string, { team: { members: Members } | null } | null>;
  const data = await query<TeamsReply>(api, `query ($after: String) { ${fields.join(' ')} }`, { after });
  return teams.map((_, index) => data[`t${index}`]?.team?.members);
}
