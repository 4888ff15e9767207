import { quote } from '../../model/change.js';
import { ANY_KEY, type SchemaDifference } from '../common/contract.js';
import type { Position } from '../common/place.js';
import type { Step } from '../common/walk.js';
import { bufBreaking, type BufProblem } from './buf.js';
import { declarationAt, type Declaration, type Image } from './image.js';
import { underRulesOf } from './workspace.js';

const DELETION = /^(PACKAGE|FILE|(PACKAGE_)?(MESSAGE|ENUM|SERVICE))_NO_DELETE$/;

/** What `buf breaking` said of two images, sorted by what each finding is about. */
export class Findings {
  private readonly deletions: BufProblem[] = [];
  private readonly byDeclaration = new Map<Declaration, BufProblem[]>();

  constructor(
    private readonly base: Image,
    private readonly head: Image,
  ) {
    const [old, now] = [base.workspace.files, head.workspace.files];
    if (old.size === now.size && [...old].every(([file, text]) => now.get(file) === text)) return;
    for (const finding of bufBreaking(base.workspace, underRulesOf(base.workspace, head.workspace)))
      this.place(finding);
  }

  private place(finding: BufProblem): void {
    const declarations = this.head.files.get(finding.file ?? '')?.declarations ?? [];
    const holder = finding.type.startsWith('FILE_')
      ? undefined
      : declarationAt(declarations, finding.line, finding.column);
    const isNested = holder !== undefined && namesIn(finding)[0]?.includes('.') === true;
    if (DELETION.test(finding.type) && !isNested) {
      this.deletions.push(finding);
      return;
    }
    // What is said of a file is told once, on its first declaration; but a new package renames them all.
    const [anyFile] = this.head.files.values();
    const first = (declarations.length > 0 ? declarations : (anyFile?.declarations ?? [])).slice(0, 1);
    for (const about of holder ? [holder] : finding.type === 'FILE_SAME_PACKAGE' ? declarations : first) {
      this.byDeclaration.set(about, [...(this.byDeclaration.get(about) ?? []), finding]);
    }
  }

  /** The finding by which a top-level declaration, its file or its package is gone. */
  deletionOf({ name, file }: Declaration): BufProblem | undefined {
    return this.deletions.find((finding) => {
      const [deleted] = namesIn(finding);
      if (finding.type === 'FILE_NO_DELETE') return deleted === file.name;
      if (finding.type === 'PACKAGE_NO_DELETE') return deleted === file.package;
      return deleted === name && (finding.type.startsWith('PACKAGE_') || finding.file === file.path);
    });
  }

  /** A declaration's own findings, and the declarations that its fields lead to. */
  steps(before: Declaration, after: Declaration): Step<Declaration>[] {
    const findings = this.byDeclaration.get(after) ?? [];
    const renamed = new Set(findings.filter(({ type }) => type === 'FIELD_SAME_NAME').map(fieldNumberOf));
    const own = findings
      .filter((finding) => finding.type !== 'FIELD_SAME_JSON_NAME' || !renamed.has(fieldNumberOf(finding)))
      .map((finding) => this.stepOf(finding, before, after));
    const fields = before.fields.flatMap(({ name, number, type }) => {
      const isKept = after.fields.some((field) => field.number === number && field.type === type);
      return isKept ? this.into(type, before.isMapEntry ? ANY_KEY : name) : [];
    });
    const unused = before.nested.filter(
      ({ fullName }) => !before.fields.some(({ type }) => type === fullName),
    );
    return [...own, ...fields, ...unused.flatMap(({ fullName, name }) => this.into(fullName, name))];
  }

  private into(type: string, name: string): Step<Declaration>[] {
    const [old, now] = [this.base.declarations.get(type), this.head.declarations.get(type)];
    return old && now ? [{ name, inner: [old, now] }] : [];
  }

  private stepOf(finding: BufProblem, before: Declaration, after: Declaration): Step<Declaration> {
    const [old, now] = [before, after].map(({ fields }) =>
      fields.find(({ number }) => number === fieldNumberOf(finding)),
    );
    const at = positionOf(this.head, after, finding.line);
    const name = before.isMapEntry ? ANY_KEY : (old ?? now)?.name;
    if (old && finding.type.startsWith('FIELD_NO_DELETE')) {
      const position = positionOf(this.base, before, old.line);
      const advice = 'Keep it, marked `[deprecated = true]`, until its readers have moved.';
      return {
        name,
        difference: {
          rule: 'column-removed',
          says: 'is removed',
          before: old.type,
          advice,
          at: position,
          gone: true,
        },
      };
    }
    if (old && now && finding.type === 'FIELD_SAME_NAME') {
      return {
        name,
        difference: {
          rule: 'column-removed',
          says: 'is removed',
          renamedTo: now.name,
          before: old.type,
          advice: 'Add a new field beside it instead.',
          at,
        },
      };
    }
    if (old && now && old.type !== now.type && /^FIELD_.*(SAME|COMPATIBLE)_TYPE$/.test(finding.type)) {
      const says = `changes type from ${quote(old.type)} to ${quote(now.type)}`;
      return { name, difference: { rule: 'type-changed', says, before: old.type, after: now.type, at } };
    }
    return { name, difference: differenceOf(finding, at) };
  }
}

/** buf's wording may change with its version, so a finding is known by its rule and the names in it. */
export function differenceOf(finding: BufProblem, at: Position): SchemaDifference {
  const words = finding.message
    .replace(/"([^"]*)"/g, (_match, name: string) => quote(name || '""'))
    .replace(/\.$/, '');
  return {
    rule: 'protobuf-breaking',
    says: `fails buf's ${quote(finding.type)}: ${words}`,
    before: finding.type,
    after: namesIn(finding).join(' '),
    at,
  };
}

export function positionOf({ workspace }: Image, { file, span }: Declaration, line = span[0] ?? 1): Position {
  return { file: workspace.pathOf(file.path), line: () => line };
}

function namesIn({ message }: BufProblem): string[] {
  return [...message.matchAll(/"([^"]*)"/g)].map(([, name = '']) => name);
}

function fieldNumberOf({ message }: BufProblem): number {
  return Number(/\bfield "(\d+)"/i.exec(message)?.[1]);
}
