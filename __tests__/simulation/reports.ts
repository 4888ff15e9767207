/** What the analyze step would have saved, and the files that the gate reads on main. */
import { createHash } from 'node:crypto';
import type { SavedReport } from '../../src/action/store/report.js';
import type { Commits } from '../stand-in/state.js';
import { READERS, TEAMS } from './model.js';

export const shaOf = (label: string) => createHash('sha1').update(label).digest('hex');

const MAIN = shaOf('main');
const teams = Object.entries(TEAMS).map(([team, members]) => [
  `@acme/${team}`,
  members.map((login) => `@${login}`),
]);
const CONFIG = Buffer.from(JSON.stringify({ teams: Object.fromEntries(teams) }));

/** The gate needs no history, so this stands in for git. */
export const COMMITS: Commits = {
  resolve: (ref) => (/^[0-9a-f]{40}$/.test(ref) ? ref : MAIN),
  read: (_, file) => (file === '.github/contract-gate.yml' ? CONFIG : undefined),
  parents: () => [],
  ancestors: (sha) => [sha, MAIN],
  changedFiles: () => [],
};

const node = (name: string, team: string) => ({
  id: name,
  name,
  kind: 'model' as const,
  owners: [{ origin: 'meta' as const, names: [`@acme/${team}`] }],
});

/** With no list of dropped columns, the analysis failed. */
export function reportOf(head: string, dropped?: string[]): SavedReport {
  const heading = { formatVersion: 1 as const, pull: 1, head, baseBranch: 'main' };
  if (!dropped) return { ...heading, error: 'dbt could not parse the project.' };
  const nodes = [node('orders', 'core'), ...Object.keys(TEAMS).map((team) => node(`${team}_model`, team))];
  const changes = dropped.map((column) => ({
    rule: 'column-removed',
    severity: 'breaking' as const,
    dataset: 'orders',
    field: column,
    message: `Column \`${column}\` is removed.`,
    consumers: READERS[column].map((team) => ({
      id: `${team}_model`,
      onBase: true,
      impact: 'affected' as const,
      via: { from: 'orders', column },
    })),
  }));
  const analysis = {
    changes,
    setApart: [],
    notes: [],
    nodes: Object.fromEntries(nodes.map((it) => [it.id, it])),
  };
  return { ...heading, baseCommit: MAIN, checkoutCommit: head, analysis };
}
