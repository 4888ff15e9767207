import fs from 'node:fs';
import type { Model, Project } from './project.js';
import { Random } from './random.js';
import { DROPPED_COLUMN } from './sql.js';

const USERS = 200;
/** Only the first of the users name the dropped column. */
const BROKEN_USERS = 20;
const SAVED_QUERIES = 10_000;
const ROWS_AT_ONCE = 10_000;

/** Saved queries that run again and again with other values. One in five reads the hub or a model below it. */
export function writeQueryLog(file: string, { models, hub }: Project, rows: number): void {
  const random = new Random(rows);
  const [others, reached] = [models.slice(0, models.indexOf(hub)), models.slice(models.indexOf(hub))];
  const saved = Array.from({ length: SAVED_QUERIES }, (_, index) => {
    const user = index % USERS;
    const model = index < USERS ? hub : random.pick(random.chance(0.2) ? reached : others);
    // A column that stays may still be computed from the dropped one, so the others read only the hub itself.
    const table = user < BROKEN_USERS || !reached.includes(model) ? model : hub;
    const kept = table.columns.filter((name) => name !== DROPPED_COLUMN);
    const columns = Array.from({ length: random.between(2, 6) }, () => random.pick(kept));
    return { user, sql: selectFrom(table, index < BROKEN_USERS ? [...columns, DROPPED_COLUMN] : columns) };
  });
  const row = (index: number): string => {
    const { user, sql } = saved[index] ?? random.pick(saved);
    const text = `-- request ${index}\n${sql} where t.id > ${random.between(1, 10 ** 6)} limit 5000`;
    const time = new Date(Date.UTC(2026, 0, 1) + index * 2000).toISOString();
    return `"${text}",user_${user},${time}\n`;
  };
  fs.writeFileSync(file, 'query,user_email,creation_time\n');
  for (let start = 0; start < rows; start += ROWS_AT_ONCE) {
    const length = Math.min(ROWS_AT_ONCE, rows - start);
    fs.appendFileSync(file, Array.from({ length }, (_, index) => row(start + index)).join(''));
  }
}

function selectFrom({ name, domain }: Model, columns: string[]): string {
  const list = [...new Set(columns)].map((column) => `  t.${column} as ${column}`).join(',\n');
  return `select\n${list}\nfrom \`analytics.prod_${domain}.${name}\` as t\n`;
}

export function verifyUsers(consumers: { id: string; impact: string }[]): void {
  const count = (wanted: string): number =>
    consumers.filter(({ id, impact }) => id.startsWith('query.') && impact === wanted).length;
  if (count('affected') !== BROKEN_USERS || count('cleared') !== USERS - BROKEN_USERS)
    throw new Error(`check found ${count('affected')} affected users and ${count('cleared')} cleared ones`);
}
