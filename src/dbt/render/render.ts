import { Return } from '../../jinja/globals.js';
import { TemplateFrame } from '../../jinja/interpreter.js';
import { Refusal, withinLimits } from '../../jinja/limits.js';
import { parseTemplate } from '../../jinja/parse.js';
import type { Statement } from '../../jinja/syntax.js';
import { NotKnown, type Unknown, type UnknownCause } from '../../jinja/values.js';
import { remembered } from '../../support/maps.js';
import { Compilation, Raised, type RenderContext } from './compilation.js';
import { mightDependOnRun, warehouseAnswered } from './compiled.js';
import type { ModelContext, ProjectContext, Rendering } from './context.js';
import { fillGaps } from './gaps.js';
import { Macros } from './macros.js';

const MAX_VARIANTS = 16;
const MAX_RUNS = 128;

/** Renders a model's code to SQL with no warehouse. Each macro is parsed once for all the models of the project. */
export function createRenderer(project: ProjectContext): (code: string, model: ModelContext) => Rendering {
  const macros = new Macros(project);
  return (code, model) => {
    const setting: RenderContext = { project, model, macros, askedWarehouse: false };
    const branches: UnknownCause[] = [];
    try {
      return withinLimits(() => explore(parseTemplate(code), setting, branches));
    } catch (error) {
      const answered = warehouseAnswered(code, model.compiled);
      const unknowns = error instanceof NotKnown ? [...branches, error.origin] : branches;
      const seen = setting.askedWarehouse || unknowns.some((origin) => origin.ofRun);
      const dependsOnRun = (seen && !answered) || mightDependOnRun(code, macros, answered);
      const sketches = (): string[] => (error instanceof NotKnown ? sketch(code, setting) : []);
      return { reason: reasonFor(error), dependsOnRun, sketches };
    }
  };
}

function sketch(code: string, setting: RenderContext): string[] {
  try {
    return withinLimits(() => explore(parseTemplate(code), setting, [], true)).variants;
  } catch (error) {
    // Any error but a refusal is thrown again.
    reasonFor(error);
    return [];
  }
}

/** Runs the template once for each way that its branches on unknown values can go, and notes those branches. */
function explore(
  template: Statement[],
  setting: RenderContext,
  branches: UnknownCause[],
  isSketch = false,
): Rendering & { variants: string[] } {
  /** Each text, with the unknown conditions that held in the first run to give it. */
  const variants = new Map<string, string>();
  const pending = [new Map<string, boolean>()];
  for (let runs = 1, choices; (choices = pending.shift()); runs++) {
    const made = choices;
    const decide = ({ key, origin }: Unknown): boolean => {
      if (!made.has(key)) {
        branches.push(origin);
        if (runs + pending.length >= MAX_RUNS) throw tooManyBranches(branches);
        pending.push(new Map(made).set(key, true));
        made.set(key, false);
      }
      return made.get(key) === true;
    };
    try {
      const text = new TemplateFrame(new Compilation(setting, decide, isSketch)).render(template);
      const sql = fillGaps(text, setting.project.warehouse.dialect, isSketch);
      remembered(variants, sql, () =>
        [...made]
          .flatMap(([key, holds]) => (holds ? key : []))
          .sort()
          .join(),
      );
    } catch (error) {
      const othersCompile = variants.size + pending.length > 0;
      if (!(error instanceof (isSketch ? Refusal : Raised) && othersCompile)) throw error;
    }
    if (variants.size > MAX_VARIANTS) throw tooManyBranches(branches);
  }
  const branchedOnRun = variants.size > 1 && branches.some((origin) => origin.ofRun);
  return {
    variants: [...variants.keys()],
    conditions: [...variants.values()],
    dependsOnRun: setting.askedWarehouse || branchedOnRun,
  };
}

function tooManyBranches(branches: UnknownCause[]): Refusal {
  return new Refusal(`it can compile in too many ways, as ${branches.at(-1)?.reason}`);
}

function reasonFor(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  if (error instanceof Return) return 'its Jinja returns outside a macro';
  // The stack's own limit, which a very long chain of operators reaches before ours.
  if (error instanceof RangeError) return 'its Jinja is nested too deeply';
  throw error;
}
