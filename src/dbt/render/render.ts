import { createFunctions, Return } from '../../jinja/globals.js';
import { TemplateFrame, type Piece } from '../../jinja/interpreter.js';
import { Refusal, Reserve, spend, withinLimits } from '../../jinja/limits.js';
import { parseTemplate } from '../../jinja/parse.js';
import type { JinjaStatement } from '../../jinja/syntax.js';
import { joined } from '../../jinja/text.js';
import { NotKnown, type Unknown, type UnknownCause } from '../../jinja/values.js';
import { quote } from '../../model/change.js';
import type { Slice } from '../../model/location.js';
import { flatMap } from '../../support/lists.js';
import { UNKNOWN_NAME } from '../../sql/query.js';
import { Compilation, Raised, type RenderContext } from './compilation.js';
import { mightDependOnRun, warehouseAnswered } from './compiled.js';
import { describeCondition, listWays, type Run } from './conditions.js';
import type { ModelContext, ProjectContext, Rendered, Rendering } from './context.js';
import { fillGaps } from './gaps.js';
import { Macros } from './macros.js';

const MAX_VARIANTS = 16;
const MAX_RUNS = 128;
/** SQL is charged for its size, since it will be parsed and kept. */
const CHARACTERS_PER_STEP = 8;

/** Renders a model's code to SQL with no warehouse. Each macro is parsed once for all the models of the project. */
export function createRenderer(
  project: ProjectContext,
  reserve = new Reserve(),
): (code: string, model: ModelContext) => Rendering {
  const macros = new Macros(project);
  const functions = createFunctions();
  return (code, model) => {
    const setting: RenderContext = {
      project,
      model,
      macros,
      functions,
      askedWarehouse: false,
      readsOtherNodes: false,
      queries: new Map(),
    };
    const branches: UnknownCause[] = [];
    try {
      return withinLimits(reserve, () => explore(parseTemplate(code), setting, branches));
    } catch (error) {
      const answered = warehouseAnswered(code, model.compiled);
      const unknowns = error instanceof NotKnown ? [...branches, error.origin] : branches;
      const seen = setting.askedWarehouse || unknowns.some((origin) => origin.ofRun);
      const dependsOnRun = (seen && !answered) || mightDependOnRun(code, macros, answered);
      const sketches = (): Rendered | undefined =>
        error instanceof NotKnown ? sketch(code, setting, reserve) : undefined;
      return { reason: reasonFor(error), dependsOnRun, sketches, readsOtherNodes: setting.readsOtherNodes };
    }
  };
}

function sketch(code: string, setting: RenderContext, reserve: Reserve): Rendered | undefined {
  try {
    return withinLimits(reserve, () => explore(parseTemplate(code), setting, [], true));
  } catch (error) {
    // Any error but a refusal is thrown again.
    reasonFor(error);
    return undefined;
  }
}

/** Runs the template once for each way that its branches on unknown values can go, and notes those branches. */
function explore(
  template: JinjaStatement[],
  setting: RenderContext,
  branches: UnknownCause[],
  isSketch = false,
): Rendering & Rendered {
  const variants = new Map<string, Slice[][]>();
  const runs: Run[] = [];
  const chosen = new Set<string>();
  const pending = [new Map<string, boolean>()];
  for (let choices; (choices = pending.shift());) {
    const made = choices;
    const run: Run = { choices };
    runs.push(run);
    const decide = ({ key, origin }: Unknown): boolean => {
      if (!made.has(key)) {
        branches.push(origin);
        if (origin.isChosen) chosen.add(key);
        if (runs.length + pending.length >= MAX_RUNS) throw tooManyBranches(branches);
        pending.push(new Map(made).set(key, true));
        made.set(key, false);
      }
      return made.get(key) === true;
    };
    try {
      const pieces = openBlocks(
        new TemplateFrame(new Compilation(setting, decide, isSketch)).write(template),
      );
      const texts = fillGaps(
        pieces.map(({ text }) => text),
        setting.project.warehouse.dialect,
        isSketch,
      );
      run.sql = joined(texts, String, '');
      if (!variants.has(run.sql)) spend(run.sql.length / CHARACTERS_PER_STEP);
      const [slices, earlier] = [slicePieces(pieces, texts), variants.get(run.sql) ?? []];
      if (!earlier.some((other) => isSameSlices(other, slices))) variants.set(run.sql, [...earlier, slices]);
    } catch (error) {
      const othersCompile = variants.size + pending.length > 0;
      if (!(error instanceof (isSketch ? Refusal : Raised) && othersCompile)) throw error;
      // Text that is no query, so that the sketches are not taken for all that it can compile to.
      if (!(error instanceof Raised)) variants.set(UNKNOWN_NAME, []);
    }
    if (variants.size > MAX_VARIANTS) throw tooManyBranches(branches);
  }
  const branchedOnRun = variants.size > 1 && branches.some((origin) => origin.ofRun);
  return {
    variants: [...variants.keys()],
    slices: variants,
    conditions: [...variants.keys()].map((sql) => describeCondition(sql, runs)),
    ways: listWays.bind(undefined, runs, chosen, setting.model.config.materialized),
    queries: [...setting.queries].map(([sql, { reason, macro }]) => ({
      sql,
      reason: withMacro(reason, macro),
    })),
    readsOtherNodes: setting.readsOtherNodes,
    dependsOnRun: setting.askedWarehouse || branchedOnRun,
  };
}

function openBlocks(pieces: Piece[]): Piece[] {
  return flatMap(pieces, (piece) => {
    spend(piece.block?.length ?? 0);
    return piece.block ? openBlocks(piece.block) : [piece];
  });
}

function slicePieces(pieces: Piece[], texts: string[]): Slice[] {
  let end = 0;
  return pieces.map(({ origin }, index) => {
    const at = end;
    end += texts[index]?.length ?? 0;
    return { at, origin };
  });
}

function isSameSlices(one: Slice[], other: Slice[]): boolean {
  return (
    one.length === other.length &&
    one.every(({ at, origin }, index) => at === other[index]?.at && origin === other[index].origin)
  );
}

function tooManyBranches(branches: UnknownCause[]): Refusal {
  const last = branches.at(-1);
  return Object.assign(new Refusal(`it can compile in too many ways, as ${last?.reason}`), {
    macro: last?.macro,
  });
}

function withMacro(reason: string, macro: string | undefined): string {
  return macro === undefined ? reason : `${reason}, in the macro ${quote(macro)}`;
}

function reasonFor(error: unknown): string {
  if (error instanceof Refusal) return withMacro(error.message, error.macro);
  if (error instanceof Return) return 'its Jinja returns outside a macro';
  // The stack's own limit, which a very long chain of operators reaches before ours.
  if (error instanceof RangeError) return 'its Jinja is nested too deeply';
  throw error;
}
