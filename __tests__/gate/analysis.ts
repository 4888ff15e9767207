/** Builds what the analyze step would find: changes to `orders`, and the models that they break. */
import type { Analysis } from '../../src/model/analysis.js';

export interface Reader {
  name: string;
  owner?: string;
  file?: string;
}

export interface Break {
  column: string;
  readers: Reader[];
  /** The column's new type. Without one, it is removed. */
  type?: string;
}

export const removed = (column: string, ...teams: string[]): Break => ({
  column,
  readers: teams.map((team) => ({ name: `${team}_model`, owner: `@acme/${team}` })),
});

export const breakFinanceAndMarketing = removed('discount', 'finance', 'marketing');
export const breakFinance = removed('order_total', 'finance');
export const breakMarketing = removed('promo_code', 'marketing');
export const retypeFinance = (type: string): Break => ({ ...breakFinance, type });

export const ROSTER = {
  '@acme/core': ['@core-engineer', '@core-lead'],
  '@acme/finance': ['@finance-analyst', '@finance-lead'],
  '@acme/marketing': ['@marketing-analyst'],
  '@acme/fulfilment': ['@fulfilment-analyst'],
};

export function buildAnalysis(breaks: Break[]): Analysis {
  const models: Reader[] = [
    { name: 'orders', owner: '@acme/core' },
    ...breaks.flatMap(({ readers }) => readers),
  ];
  const nodes = models.map(({ name, owner, file }) => ({
    id: name,
    name,
    file,
    kind: 'model' as const,
    owners: owner ? [{ origin: 'meta' as const, names: [owner] }] : [],
  }));
  const changes = breaks.map(({ column, readers, type }) => ({
    rule: type ? 'type-changed' : 'column-removed',
    severity: 'breaking' as const,
    dataset: 'orders',
    field: column,
    after: type,
    message: `Column \`${column}\` is ${type ?? 'removed'}.`,
    consumers: readers.map(({ name }) => ({
      id: name,
      onBase: true,
      impact: 'affected' as const,
      via: { from: 'orders', column },
    })),
  }));
  return { changes, setApart: [], notes: [], nodes: Object.fromEntries(nodes.map((it) => [it.id, it])) };
}
