import type { Place } from '../model/consumer.js';
import { displayName, type Node, type NodeKind } from '../model/project.js';
import { mayHave } from '../sql/outputs.js';
import { baseGraph, codeFinderFor } from './graph/build.js';
import { isBuiltByDbt } from './graph/tables.js';
import type { World } from './graph/vertex.js';

/** A reader that names a column which its model does not give. `audit --format json` prints these keys. */
export interface BrokenReader {
  id: string;
  kind: NodeKind;
  name: string;
  model: string;
  column: string;
  places?: Place[];
  lastRun?: string;
}

export interface ReaderAudit {
  outsideReaders: Pick<Node, 'id' | 'kind' | 'name'>[];
  brokenReaders: BrokenReader[];
}

/**
 * The views, cubes, files and users that read the project. One is broken only on proof: the table is surely that
 * model's, and the model's columns are known to lack the name.
 */
export function auditReaders(world: World): { readers: Node[]; brokenReaders: BrokenReader[] } {
  const graph = baseGraph(world);
  const readers = [...graph.values()].filter(
    ({ node, inputs }) => !node.code && inputs.some((it) => it.readCode),
  );
  const find = codeFinderFor(graph, world);
  const found = new Map<string, BrokenReader>();
  for (const reader of readers) {
    for (const { target, code } of reader.node.usage?.reads ?? []) {
      for (const { vertex, doubt } of code ? find(target, reader) : []) {
        if (!code || doubt || vertex.outside || !isBuiltByDbt(vertex)) continue;
        const columns = world.models.base.columnsOf(vertex.node.id);
        for (const column of new Set(code.columnsNamed())) {
          const { isNamed, places, lastRun } = (!mayHave(columns, column) && code.useOf([column])) || {};
          const [{ id }, { kind, name }, model] = [reader, reader.node, displayName(vertex.node)];
          if (isNamed)
            found.set([id, model, column].join(' '), { id, kind, name, model, column, places, lastRun });
        }
      }
    }
  }
  return {
    readers: readers.map(({ id, node }) => ({ ...node, id })),
    brokenReaders: [...found].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, reader]) => reader),
  };
}
