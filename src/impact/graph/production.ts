import { splitParts } from '../../model/names.js';
import { wordSet } from '../../support/maps.js';
import { isBuiltByDbt, saysProduction, findTable, joinPlace } from './tables.js';
import type { Graph, Vertex } from './vertex.js';

/** In the name of a schema or a database, these mark a copy of production's tables. */
const COPY_WORDS = wordSet('backup backups bak ci clone copy dev pr qa sandbox scratch temp test tmp uat');
/** These may be production's or not, so a query there shows nothing. */
const UNCLEAR_WORDS = wordSet('dbt pre preview stage staging');
const SHOWS_PRODUCTION = /^(lookml|cube|query|(powerbi|tableau|superset)_\w+)$/;

/** What the names in views, cubes and a query log show about where production's tables are. */
export interface Production {
  /** Whether the model's table is known to be in another place than this name's. */
  isElsewhere(model: Vertex, name: string[]): boolean;
  /** Whether a user's query is on a copy, of a table that is also read in production. */
  isCopy(model: Vertex, name: string[], consumer: Vertex): boolean;
}

/** `fitting` gives the models and sources that a name with a schema is. */
export function findProduction(graph: Graph, fitting: (name: string[]) => Vertex[]): Production {
  /** The base's schemas that production has too, alone and with their databases. */
  const places = new Set<string | undefined>();
  const tables = new Set<string | undefined>();
  for (const consumer of graph.values()) {
    const { kind, usage } = consumer.node;
    if (!usage || !SHOWS_PRODUCTION.test(kind)) continue;
    for (const { target } of usage.reads) {
      const name = splitParts(target);
      if (name.length < 2 || findCopyWords(name, consumer).length > 0) continue;
      const found = fitting(name);
      if (found.every(isBuiltByDbt)) tables.add(name.at(-1));
      const words = wordsIn(joinPlace(name));
      const isUnclear = !words.includes('prod') && words.some((word) => UNCLEAR_WORDS.has(word));
      if (kind === 'query' && (isUnclear || isOwnSchema(name, consumer))) continue;
      for (const table of found.filter(isBuiltByDbt).map(findTable)) {
        places.add(table.at(-2));
        if (name.length > 2) places.add(joinPlace(table));
      }
    }
  }
  return {
    isElsewhere(model, name) {
      // Somebody may read the schema that the base was built in, so a name that says `prod` is never ruled out.
      if (name.length < 2 || saysProduction(joinPlace(name))) return false;
      const table = findTable(model);
      return table.at(-2) === name.at(-2)
        ? name.length > 2 && places.has(joinPlace(table))
        : places.has(table.at(-2));
    },
    isCopy(model, name, consumer) {
      // A model's custom schema may have such a word, as `ab_test` does.
      const custom = wordsIn(findTable(model).at(-2) ?? '').slice(1);
      const isMarked = findCopyWords(name, consumer).some((word) => !custom.includes(word));
      return consumer.node.kind === 'query' && isMarked && tables.has(name.at(-1));
    },
  };
}

function wordsIn(name: string): string[] {
  return name
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
}

/** Those of `dbt_pr_12`, `analytics_dev.marts`, or `dbt_ann` where Ann reads it. Redshift's first database is called `dev`. */
function findCopyWords(table: string[], consumer: Vertex): string[] {
  const words = wordsIn(joinPlace(table).replace(/^dev\./, ''));
  const isDevelopers = !words.includes('prod') && isOwnSchema(table, consumer);
  return words.filter((word) => COPY_WORDS.has(word) || (word === 'dbt' && isDevelopers));
}

/** Whether the schema bears the name of the user who reads it. */
function isOwnSchema(table: string[], { node }: Vertex): boolean {
  const user = node.kind === 'query' ? wordsIn(node.name.replace(/@.*/, '')) : [];
  // A common form is the first letter and the last name.
  const names = [...user, `${user[0]?.[0] ?? ''}${user.at(-1) ?? ''}`];
  return wordsIn(table.at(-2) ?? '').some(
    (word) => word.length > 2 && word !== 'dbt' && names.includes(word),
  );
}
