import { Return } from '../../jinja/globals.js';
import { TemplateFrame } from '../../jinja/interpreter.js';
import { Refusal, withinLimits } from '../../jinja/limits.js';
import { parseTemplate } from '../../jinja/parse.js';
import type { Statement } from '../../jinja/syntax.js';
import { NotKnown, type Unknown, type UnknownCause } from '../../jinja/values.js';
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
      return { reason: reasonFor(error), dependsOnRun };
    }
  };
}

/** Runs the template once for each way that its branches on unknown values can go, and notes those branches. */
function explore(template: Statement[], setting: RenderContext, branches: UnknownCause[]): Rendering {
  const variants = new Set<string>();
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
      variants.add(
        fillGaps(
          new TemplateFrame(new Compilation(setting, decide)).render(template),
          setting.project.warehouse.dialect,
        ),
      );
    } catch (error) {
      const othersCompile = variants.size + pending.length > 0;
      if (!(error instanceof Raised && othersCompile)) throw error;
    }
    if (variants.size > MAX_VARIANTS) throw tooManyBranches(branches);
  }
  const branchedOnRun = variants.size > 1 && branches.some((origin) => origin.ofRun);
  return { variants: [...variants], dependsOnRun: setting.askedWarehouse || branchedOnRun };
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
