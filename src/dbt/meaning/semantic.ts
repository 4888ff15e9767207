import { compareWhole, mergeMeanings, type MeaningDifference } from '../../sql/meaning/compare.js';
import type { DbtNode } from '../project.js';

/** A semantic model's elements are its columns. A metric changes as a whole. */
export function compareSemanticMeaning(base: DbtNode, head: DbtNode): MeaningDifference | undefined {
  const [before, after] = [base.semantic, head.semantic];
  const whole = compareWhole(
    before?.definition,
    after?.definition,
    head.kind === 'metric' ? 'its definition changed' : 'it reads another model',
  );
  const olds = new Map(before?.elements.map((element) => [element.name, element]));
  const changed = (after?.elements ?? []).flatMap((now) => {
    const old = olds.get(now.name);
    return old && old.definition !== now.definition ? [{ old, now }] : [];
  });
  const elements = changed.map(({ old, now }): MeaningDifference => {
    const [from = '', to = ''] = [old.expressions[0], now.expressions[0]];
    const edit = from === to ? undefined : { before: from, after: to };
    return {
      columns: new Map([[now.name, { name: now.name, edit }]]),
      before: old.definition ?? '',
      after: now.definition ?? '',
    };
  });
  return mergeMeanings([whole, ...elements]);
}
