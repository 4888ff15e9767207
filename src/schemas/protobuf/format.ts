import { quote } from '../../model/change.js';
import { unlessInvalid } from '../../support/error.js';
import { remembered } from '../../support/maps.js';
import {
  makeColumn,
  describeRemoval,
  type ContractFile,
  type ContractFormat,
  type ContractTree,
  type SchemaDifference,
} from '../common/contract.js';
import { walk } from '../common/walk.js';
import { toDifference, Findings, toPosition } from './findings.js';
import { buildImage, type Declaration, type Image } from './image.js';
import { counterpart } from './subjects.js';
import { findWorkspace, findRoot, workspaceAt } from './workspace.js';

interface ProtoMessages {
  declaration: Declaration;
  image: Image;
  /** The same workspace on another side. */
  imageIn: (tree: ContractTree) => Image | undefined;
}

const ALONE = '';

export const protobuf: ContractFormat<ProtoMessages> = {
  named: /\.proto$/i,
  read(file) {
    const image = loadImage(file);
    const isThisFile = (path: string): boolean => image.workspace.toPath(path) === file.path;
    const fault = [...image.faults].find(([path]) => isThisFile(path));
    if (fault) throw fault[1];
    const found = [...image.files.values()].find(({ path }) => isThisFile(path));
    if (found) image.listed.add(found);
    const imageIn = (tree: ContractTree): Image | undefined =>
      unlessInvalid(() => loadImage({ ...file, tree }));
    return (found?.declarations ?? []).map((declaration) => ({
      name: declaration.name,
      fullName: declaration.fullName,
      identities: [],
      at: toPosition(image, declaration),
      columns: declaration.fields.map(({ name, type }) => makeColumn(name, type)),
      shape: { declaration, image, imageIn },
    }));
  },
  compare: ({ shape: before }, { shape: after }) => listDifferences(before, after.declaration, after.image),
  removal({ shape, at }, tree) {
    const head = shape.imageIn(tree);
    if (!head || head.files.size === 0) return undefined;
    const kept = counterpart(shape.declaration, head);
    if (!kept) {
      const isAllowed = !listFindings(shape.image, head).findDeletion(shape.declaration);
      return [describeRemoval(at, isAllowed ? 'model-retired' : 'model-removed')];
    }
    const differences = listDifferences(shape, kept, head);
    if (head.listed.has(kept.file)) return differences;
    const now = toPosition(head, kept);
    const says = `moves to ${quote(now.file)}, which is not under \`contracts\` in the config`;
    const advice = 'List that file under `contracts`, or its later changes are not checked.';
    return [...differences, { rule: 'contract-disabled', severity: 'warning', says, advice, at: now }];
  },
};

function listDifferences(before: ProtoMessages, after: Declaration, head: Image): SchemaDifference[] {
  const found = listFindings(before.image, head);
  const at = toPosition(head, after);
  const differences = walk([before.declaration, after], (old, now) => found.steps(old, now), at.file);
  const deletion = found.findDeletion(before.declaration);
  if (!deletion) return differences;
  // A move of the whole changes the generated code's imports, and nothing in the data.
  const isKept = ({ fullName, nested, isMapEntry }: Declaration): boolean =>
    isMapEntry || (head.declarations.has(fullName) && nested.every(isKept));
  return [
    ...differences,
    { ...toDifference(deletion, at), severity: isKept(before.declaration) ? 'warning' : undefined },
  ];
}

/** By the workspace's root. One run of buf serves every file of a workspace. */
const createImageCache = (): Map<string, Image | Error> => new Map();

function loadImage(file: ContractFile): Image {
  const root = file.alone ? ALONE : findRoot(file);
  const known = file.tree.shared(createImageCache);
  let image = known.get(root);
  try {
    image ??= buildImage(file.alone ? findWorkspace(file) : workspaceAt(root, file.tree));
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    image = error;
  }
  known.set(root, image);
  if (image instanceof Error) throw image;
  return image;
}

function listFindings(base: Image, head: Image): Findings {
  return remembered(base.findings, head, () => new Findings(base, head));
}
