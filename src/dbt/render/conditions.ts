import { spend } from '../../jinja/limits.js';
import { fingerprint } from '../../model/text.js';

/** Which way each unknown condition went in one run, by its key, and the SQL that came of it, if any did. */
export interface Run {
  choices: Map<string, boolean>;
  sql?: string;
}

/**
 * When the code gives this SQL. Two templates have the same answer only if the same conditions lead to it, in
 * whatever order they ask. A condition that makes no difference is left out.
 */
export function conditionOf(sql: string, runs: Run[]): string {
  const isWanted = (run: Run): boolean => run.sql === sql;
  const describe = (possible: Run[], keys: string[]): string => {
    spend(possible.length);
    if (possible.every(isWanted)) return '';
    const at = keys.findIndex((key) => possible.some(({ choices }) => choices.has(key)));
    const key = keys[at];
    if (key === undefined || !possible.some(isWanted)) return 'never';
    const [yes, no] = [true, false].map((way) =>
      describe(
        possible.filter(({ choices }) => choices.get(key) !== !way),
        keys.slice(at + 1),
      ),
    );
    return yes === no ? (yes ?? '') : fingerprint(JSON.stringify([key, yes, no]));
  };
  return describe(runs, [...new Set(runs.flatMap(({ choices }) => [...choices.keys()]))].sort());
}
