import type { ColumnPath } from '../../contract/change.js';
import { displayName, type Node } from '../../contract/project.js';
import { isFields, textsOf } from '../../input/json.js';
import { doubted, NO_EFFECT, wholly, type Effect } from '../effect.js';
import { folded, overlaps } from '../names.js';

export function exposureEffect(exposure: Node, parent: Node): (column: ColumnPath) => Effect {
  return (column) => {
    const listed = listedColumns(exposure, parent);
    if (listed.length === 0) return doubted({ reason: 'it does not list the columns that it uses' });
    return listed.some((name) => overlaps(name, column)) ? wholly(['named']) : NO_EFFECT;
  };
}

/** What `meta.columns` says of one parent. Silence about a parent, as after a typo in its name, is no proof. */
function listedColumns(exposure: Node, parent: Node): string[] {
  const written = exposure.reading?.by === 'exposure' ? exposure.reading.columns : undefined;
  const table = parent.kind === 'source' ? parent.name.split('.').slice(1) : [];
  const own = [parent.id, displayName(parent), parent.name, ...table].map((name) => `${folded(name)}.`);
  return entriesOf(written).flatMap((entry) => {
    const prefix = own.find((name) => entry.startsWith(name));
    if (prefix) return [entry.slice(prefix.length)];
    const [first = '', ...rest] = entry.split('.');
    const isNested = parent.dataset?.columns.some((column) => folded(column.name).split('.')[0] === first);
    return rest.length === 0 || isNested ? [entry] : [];
  });
}

function entriesOf(written: unknown): string[] {
  if (Array.isArray(written)) return written.flatMap(entriesOf);
  if (!isFields(written)) {
    return textsOf(written).flatMap((text) => text.split(',').map((name) => folded(name.trim())));
  }
  return Object.entries(written).flatMap(([model, columns]) =>
    entriesOf(columns).map((column) => `${folded(model)}.${column}`),
  );
}
