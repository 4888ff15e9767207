import type { Node, Project } from '../../model/project.js';
import type { CodeReading } from '../../model/reading.js';
import { groupBy, once, remembered } from '../../support/maps.js';
import { keyOf, type Effect, type Signal } from '../../impact/effect.js';
import type { Edge, Vertex } from '../../impact/graph/vertex.js';
import { createRenderer } from '../render/render.js';
import { folded } from '../../model/names.js';
import type { SqlParser } from '../../sql/parser/parser.js';
import { modelEffect, outputsOf, type Model } from '../../impact/model-effect.js';
import { startReading, type Surroundings } from './read.js';

type Columns = string[] | undefined;

interface Entry {
  model: () => Model;
  /** The parents whose columns the reading has asked for so far, with the answers. */
  consulted: Map<string, Columns>;
  effects: Map<string, Effect>;
}

/** What the head's library takes from the base's. */
interface Inheritance {
  base: CodeLibrary;
  /** Changed columns. They are taken to exist on the head, so that whoever still names them is found. */
  changed: { origin: Vertex; name: string }[];
}

/** How many models may wait on each other's columns before the rest are worked out from the top down. */
const MAX_DEPTH = 20;

/** The code of one side's models. Each is read when first needed, and once. */
export class CodeLibrary {
  private readonly entries = new Map<Vertex, Entry>();
  private readonly columns = new Map<Vertex, Columns>();
  private readonly renderers = new Map<Project, Surroundings['render']>();
  private readonly sameSettings = new Map<Project, boolean>();
  private readonly sameCode = new Map<Vertex, boolean>();
  private readonly changed: Map<string, Inheritance['changed']>;
  private depth = 0;

  constructor(
    private readonly parser: SqlParser,
    private readonly inheritance?: Inheritance,
  ) {
    this.changed = groupBy(inheritance?.changed ?? [], ({ origin }) => origin.id);
  }

  effectOn({ from, to, parent }: Edge, signal: Signal): Effect {
    const known = to.project.nodes.get(parent ?? '') ?? from.node;
    return this.ask(to, ({ model, effects }) => {
      return remembered(effects, `${known.id} ${keyOf(signal)}`, () => modelEffect(model(), known, signal));
    });
  }

  /** Lets the parser work on a reader that a column is on its way to, while others are being resolved. */
  anticipate(reader: Vertex): void {
    const isShared = this.inheritance && reader.before && this.hasSameCode(reader, reader.before);
    if (!isShared) this.entryOf(reader);
  }

  /** The base's reading answers for the head as long as all that it rests on is the same there. */
  private ask<T>(vertex: Vertex, question: (entry: Entry) => T): T {
    if (
      this.inheritance &&
      vertex.before &&
      !this.entries.has(vertex) &&
      this.hasSameCode(vertex, vertex.before)
    ) {
      const shared = this.inheritance.base.entryOf(vertex.before);
      const answer = question(shared);
      const holds = [...shared.consulted].every(
        ([parent, columns]) => columns?.join() === this.columnsOfParent(vertex, parent)?.join(),
      );
      if (holds) return answer;
    }
    return question(this.entryOf(vertex));
  }

  private hasSameCode(after: Vertex, before: Vertex): boolean {
    const sameSettings = (): boolean => settingsOf(after.project) === settingsOf(before.project);
    return (
      remembered(this.sameCode, after, () => isSameModel(after.node, before.node)) &&
      (after.project === before.project || remembered(this.sameSettings, after.project, sameSettings))
    );
  }

  private entryOf(vertex: Vertex): Entry {
    return remembered(this.entries, vertex, () => {
      const { node, project } = vertex;
      const consulted = new Map<string, Columns>();
      const finish = startReading(node, codeOf(node), {
        project,
        parser: this.parser,
        render: remembered(this.renderers, project, () => rendererOf(project)),
        columnsOf: (parent) => remembered(consulted, parent, () => this.columnsOfParent(vertex, parent)),
      });
      return { model: once(finish), consulted, effects: new Map() };
    });
  }

  private columnsOfParent(reader: Vertex, parent: string): Columns {
    const edge = reader.inputs.find((input) => input.parent === parent);
    return edge && this.columnsOf(edge.from);
  }

  /** All of a dataset's columns, or nothing where they are not all known. */
  private columnsOf(vertex: Vertex): Columns {
    if (this.columns.has(vertex)) return this.columns.get(vertex);
    // Also the answer for a cycle.
    this.columns.set(vertex, undefined);
    this.depth += 1;
    if (this.depth === MAX_DEPTH) for (const ancestor of this.ancestorsOf(vertex)) this.columnsOf(ancestor);
    const columns = this.findColumns(vertex);
    this.depth -= 1;
    this.columns.set(vertex, columns && this.withChanged(vertex, columns));
    return this.columns.get(vertex);
  }

  private findColumns(vertex: Vertex): Columns {
    const { node, project } = vertex;
    if (isContracted(node)) return declaredColumns(node);
    // A snapshot's table has more columns than its query.
    const hasQuery = node.kind === 'model' && node.reading?.by === 'code' && !vertex.removed;
    const outputs = hasQuery ? this.ask(vertex, ({ model }) => outputsOf(model())) : undefined;
    return outputs ?? project.catalog?.get(node.id);
  }

  /** Those whose columns are still to be worked out, each after its own parents. */
  private ancestorsOf(start: Vertex): Vertex[] {
    const order: Vertex[] = [];
    const seen = new Set([start]);
    const stack = [{ vertex: start, next: 0 }];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const from = isContracted(top.vertex.node) ? undefined : top.vertex.inputs[top.next++]?.from;
      if (!from) {
        order.push(top.vertex);
        stack.pop();
      } else if (!seen.has(from) && !this.columns.has(from)) {
        seen.add(from);
        stack.push({ vertex: from, next: 0 });
      }
    }
    return order;
  }

  private withChanged(vertex: Vertex, columns: string[]): string[] {
    const before = vertex.before ? declaredColumns(vertex.before.node).map(folded) : [];
    const placeOf = (name: string): number => before.indexOf(folded(name));
    const names = (this.changed.get(vertex.id) ?? []).map(({ name }) => name);
    const all = [...columns];
    for (const name of names.sort((a, b) => placeOf(a) - placeOf(b))) {
      if (all.some((column) => folded(column) === folded(name))) continue;
      all.splice(placeOf(name) < 0 ? all.length : placeOf(name), 0, name);
    }
    return all;
  }
}

function rendererOf({ name, warehouse, vars, macros }: Project): Surroundings['render'] {
  return createRenderer({ name, warehouse, vars, macros: macros?.() ?? [] });
}

function settingsOf({ warehouse, vars, macros }: Project): string {
  const texts = (macros?.() ?? []).map((macro) => `${macro.package}.${macro.name} ${macro.code}`);
  return JSON.stringify([warehouse, vars, texts.sort()]);
}

function codeOf({ id, reading }: Node): CodeReading {
  if (reading?.by !== 'code') throw new Error(`${id} has no code to read`);
  return reading;
}

function isSameModel(after: Node, before: Node): boolean {
  if (after === before) return true;
  if (before.reading?.by !== 'code' || after.id !== before.id) return false;
  if (codeOf(after).digest !== before.reading.digest || after.parents.join() !== before.parents.join())
    return false;
  const [one, other] = [codeOf(after).load(), before.reading.load()];
  const isCompiledAlike = one.compiled === undefined || one.compiled === other.compiled;
  return isCompiledAlike && JSON.stringify(one.config) === JSON.stringify(other.config);
}

function isContracted({ kind, dataset }: Node): boolean {
  return kind === 'model' && dataset?.enforced === true && dataset.columns.length > 0;
}

function declaredColumns({ dataset }: Node): string[] {
  const names = (dataset?.columns ?? []).map(({ name, quoted }) =>
    quoted ? name : name.replace(/\..*/s, ''),
  );
  return [...new Set(names.map((name) => name.replace(/^["`]|["`]$/g, '')))];
}
