import { compareContractFiles } from '../../src/schemas/files/compare.js';

export const SETTINGS = {
  policy: { rules: {}, ignore: [], noticeDays: 30, inferred: 'warning' },
  today: '2026-06-01',
};

/** Objects are saved as pretty-printed JSON, which is YAML too. */
export function treeOf(files) {
  const texts = new Map(
    Object.entries(files).map(([file, it]) => [
      file,
      typeof it === 'string' ? it : JSON.stringify(it, null, 2),
    ]),
  );
  return { list: () => [...texts.keys()], read: (file) => texts.get(file) };
}

export function pullRequest(base, head, entries = [], policy = {}) {
  return compareContractFiles({
    base: treeOf(base),
    head: treeOf(head),
    entries,
    today: SETTINGS.today,
    policy: { ...SETTINGS.policy, ...policy },
  });
}

/** The changes from editing one file. */
export function edit(file, before, after, entry = {}) {
  return pullRequest({ [file]: before }, { [file]: after }, [{ files: file, ...entry }]).changes;
}

/** Each change as `severity rule field [directions]`. */
export function told(changes) {
  return changes.map(({ severity, rule, field, breaks }) =>
    [severity, rule, field, breaks?.length ? `[${breaks}]` : ''].filter(Boolean).join(' '),
  );
}

export const record = (fields, name = 'Order', more = {}) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([field, type]: [string, any]) =>
    type.field ? { name: field, ...type.field } : { name: field, type },
  ),
  ...more,
});
