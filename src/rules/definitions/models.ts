import { quote } from '../../model/change.js';
import type { Node } from '../../model/project.js';
import { isModel, type Model } from '../../dbt/versions.js';
import { fairDate, noticeOf } from '../notice.js';
import type { Scope } from '../../dbt/pairing/projects.js';
import { EVERY_READER, NOBODY, type DbtRule, type Found } from '../rule.js';

const modelRemoved: DbtRule = {
  id: 'model-removed',
  severity: 'breaking',
  summary: 'A contracted model or version is deleted, disabled or renamed. Taking up versions is no removal.',
  example: '`fct_refunds.sql` is deleted.',
  dbt: 'Reports it, but also when a model only takes up versions. For a disabled model it goes by the date on the head, so a backdated one silences it.',
  removed(model, scope) {
    const { passed, caveat } = noticeOf(model.dataset.deprecationDate, scope);
    if (passed) return [];
    const message = `${howRemoved(model, scope)}${caveat}.`;
    return [{ message, reach: EVERY_READER, remedy: { advice: retirementAdvice(model, scope) } }];
  },
};

function howRemoved(model: Model, scope: Scope): string {
  const { version } = model.dataset;
  const subject = version === undefined ? 'The model' : `Version ${version}`;
  if (scope.head.project.disabled?.has(model.id)) return `${subject} was disabled`;
  if (scope.head.familyOf(model).some(({ dataset }) => dataset.version === undefined)) {
    return `The model no longer has versions, so refs pinned to version ${version ?? ''} fail`;
  }
  const newName = scope.likelyNewName(model);
  return `${subject} was removed${newName === undefined ? '' : ` (probably renamed to ${quote(newName)})`}`;
}

function retirementAdvice({ dataset }: Model, scope: Scope): string {
  if (dataset.deprecationDate !== undefined) return 'Keep it until its `deprecation_date` has passed.';
  const where =
    dataset.version === undefined
      ? 'it'
      : 'its entry under `versions:` (dbt ignores a date at the top of a versioned model)';
  return `Keep it for now, and set ${quote(`deprecation_date: ${fairDate(scope)}`)} on ${where}. After that day it can go.`;
}

const modelRetired: DbtRule = {
  id: 'model-retired',
  severity: 'info',
  summary:
    'A model is removed after the `deprecation_date` that the base announced. If a consumer still depends on it on the head, it is `model-removed` after all.',
  example: '`fct_refunds`, deprecated for 1 June, is deleted in July.',
  dbt: 'Allows it, whoever still reads the table.',
  removed(model, scope) {
    const { passed } = noticeOf(model.dataset.deprecationDate, scope);
    if (!passed) return [];
    const how = `${howRemoved(model, scope)} after its deprecation date, ${passed}`;
    const ifStillRead: Found['ifStillRead'] = {
      rule: modelRemoved.id,
      severity: modelRemoved.severity,
      message: `${how}, but it is still in use.`,
      remedy: { advice: 'Move its remaining readers off it first.' },
    };
    return [{ message: `${how}.`, reach: EVERY_READER, ifStillRead }];
  },
};

export const contractDisabled: DbtRule = {
  id: 'contract-disabled',
  severity: 'breaking',
  summary: 'A contract is no longer enforced.',
  example: '`contract.enforced` goes from `true` to `false`.',
  dbt: 'Reports it.',
  kept: ({ head }) =>
    head.dataset.enforced
      ? []
      : [
          {
            message: 'The contract is no longer enforced, so its columns can change without warning.',
            reach: EVERY_READER,
            at: { setting: 'contract' },
            remedy: { advice: 'Keep `contract: {enforced: true}`, and ship any new shape as a new version.' },
          },
        ],
};

const contractEnabled: DbtRule = {
  id: 'contract-enabled',
  severity: 'info',
  summary: 'An existing model gets an enforced contract.',
  example: '`contract.enforced` becomes `true`.',
  dbt: 'Marks the model as modified.',
  onHead: (head, base) =>
    isModel(head) && head.dataset.enforced && base?.dataset?.enforced === false
      ? [{ message: 'The contract is now enforced.', reach: NOBODY, at: { setting: 'contract' } }]
      : [],
};

const modelAdded: DbtRule = {
  id: 'model-added',
  severity: 'info',
  summary: 'A new model arrives with a contract.',
  example: '`fct_payments` is added with `contract.enforced: true`.',
  dbt: 'Marks the model as new.',
  onHead: (head, base, scope) =>
    !base && isModel(head) && head.dataset.enforced && scope.base.familyOf(head).length === 0
      ? [{ message: 'A new model with a contract was added.', reach: NOBODY }]
      : [],
};

const publicWithoutContract: DbtRule = {
  id: 'public-without-contract',
  severity: 'warning',
  summary: 'A model becomes or arrives public, or marked `meta.shared`, with no contract.',
  example: '`churn_features` gets `access: public` and has no contract.',
  dbt: 'Silent.',
  onHead(head, base, scope) {
    if (head.kind !== 'model' || head.dataset?.enforced || !isShared(head) || (base && isShared(base)))
      return [];
    // Another project's public model appears here, without its contract, as soon as it is referenced.
    const { name } = scope.head.project;
    if (name !== undefined && head.package !== name) return [];
    const isPublic = head.dataset?.access === 'public';
    return [
      {
        message: `The model is ${isPublic ? 'public' : 'marked as shared'} but has no contract, so nothing protects its readers.`,
        reach: NOBODY,
        at: { setting: isPublic ? 'access' : 'meta' },
        remedy: { advice: 'Set `contract: {enforced: true}` and give each column a `data_type`.' },
      },
    ];
  },
};

function isShared({ dataset }: Node): boolean {
  const { shared } = dataset?.meta ?? {};
  return (
    dataset?.access === 'public' ||
    shared === true ||
    (typeof shared === 'string' && /^(true|yes)$/i.test(shared))
  );
}

export const MODEL_RULES = [
  modelRemoved,
  modelRetired,
  contractDisabled,
  contractEnabled,
  modelAdded,
  publicWithoutContract,
];
