import type { Tree } from '../../support/tree.js';
import {
  columnOf,
  type ContractFile,
  type ContractFormat,
  type SchemaDifference,
} from '../common/contract.js';
import { walk } from '../common/walk.js';
import { differenceOf, Findings, positionOf } from './findings.js';
import { imageOf, type Declaration, type Image } from './image.js';
import { findWorkspace, rootOf, workspaceAt } from './workspace.js';

interface ProtoMessages {
  declaration: Declaration;
  image: Image;
  /** The same workspace on another side. */
  imageIn: (tree: Tree) => Image | undefined;
}

// One run of buf serves every file of a workspace.
const images = new WeakMap<Tree, Map<string, Image | Error>>();
const findings = new WeakMap<Image, Map<Image, Findings>>();
const ALONE = '';

export const protobuf: ContractFormat<ProtoMessages> = {
  named: /\.proto$/i,
  read(file) {
    const root = file.alone ? ALONE : rootOf(file);
    const image = imageAt(root, file);
    const found = [...image.files.values()].find(({ path }) => image.workspace.pathOf(path) === file.path);
    const imageIn = (tree: Tree): Image | undefined => {
      const other = images.get(tree)?.get(root);
      return other instanceof Error ? undefined : other;
    };
    return (found?.declarations ?? []).map((declaration) => ({
      name: declaration.name,
      fullName: declaration.fullName,
      identities: [],
      at: positionOf(image, declaration),
      columns: declaration.fields.map(({ name, type }) => columnOf(name, type)),
      shape: { declaration, image, imageIn },
    }));
  },
  compare({ shape: before }, { shape: after, at }) {
    const found = findingsOf(before.image, after.image);
    const differences = walk(
      [before.declaration, after.declaration],
      (old, now) => found.steps(old, now),
      at.file,
    );
    const deletion = found.deletionOf(before.declaration);
    if (!deletion) return differences;
    // A move changes the generated code's imports, and nothing in the data.
    const isMove = before.declaration.fullName === after.declaration.fullName;
    const moved: SchemaDifference = {
      ...differenceOf(deletion, at),
      severity: isMove ? 'warning' : undefined,
    };
    return [...differences, moved];
  },
  allowsRemoval({ shape: { declaration, image, imageIn } }, tree) {
    const head = imageIn(tree);
    if (declaration.kind === 'file') return head?.files.has(declaration.file.path) === true;
    // One that is still in the workspace has left the config's globs, and is no longer watched.
    if (!head || head.declarations.has(declaration.fullName)) return false;
    const isFileRenamed = head.files.get(declaration.file.path)?.package !== declaration.file.package;
    const isExcluded = head.workspace.files.has(declaration.file.path) && isFileRenamed;
    return !isExcluded && !findingsOf(image, head).deletionOf(declaration);
  },
};

function imageAt(root: string, file: ContractFile): Image {
  const known = images.get(file.tree) ?? new Map<string, Image | Error>();
  images.set(file.tree, known);
  let image = known.get(root);
  try {
    image ??= imageOf(file.alone ? findWorkspace(file) : workspaceAt(root, file.tree));
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    image = error;
  }
  known.set(root, image);
  if (image instanceof Error) throw image;
  return image;
}

function findingsOf(base: Image, head: Image): Findings {
  const known = findings.get(base) ?? new Map<Image, Findings>();
  const found = known.get(head) ?? new Findings(base, head);
  findings.set(base, known.set(head, found));
  return found;
}
