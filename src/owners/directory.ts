import type { NodeSummary } from '../model/analysis.js';
import type { DeclaredOwner } from '../model/project.js';
import { remembered } from '../support/maps.js';
import type { Codeowners } from './codeowners.js';
import { HANDLE, isTeam, uniqueHandles } from './handle.js';

export interface OwnerSettings {
  /** By lower-case name. */
  aliases: Map<string, string[]>;
  fallbackOwners: string[];
  askCodeowners: boolean;
}

export type OwnerSource = DeclaredOwner['origin'] | 'codeowners' | 'fallback' | 'none';

export interface Ownership {
  /** Any one of them will do. None: anyone with write access. */
  owners: string[];
  origin: OwnerSource;
  /** Names that were tried first and map to nobody. */
  unmapped: string[];
}

export interface Directory {
  findOwners(node: NodeSummary): Ownership;
  /** With `ask-codeowners`: each owner on the contract's own line. */
  alsoAsked(dataset: NodeSummary): string[];
}

/** `hasAccess` tells a GitHub user from a chat handle that only looks like one. */
export function createDirectory(
  settings: OwnerSettings,
  codeowners: Codeowners,
  hasAccess: (user: string) => boolean = () => true,
): Directory {
  const spellings = new Map<string, string>();
  const known = new Map<string, Ownership>();

  function resolveHandles(name: string, origin: OwnerSource): string[] {
    const words = name.split(/[\s,;]+/).filter(Boolean);
    const isConfigured = origin === 'config' || origin === 'fallback';
    const written = words.every((word) => HANDLE.test(word)) ? words : [];
    const handles =
      settings.aliases.get(aliasKey(name)) ??
      written.filter((handle) => isConfigured || isTeam(handle) || hasAccess(handle));
    return handles.map((handle) => remembered(spellings, handle.toLowerCase(), () => handle));
  }

  function search(node: NodeSummary): Ownership {
    const candidates: { origin: OwnerSource; names: string[] }[] = [
      ...node.owners,
      { origin: 'codeowners', names: (node.file && codeowners.lineFor(node.file)?.owners) || [] },
      { origin: 'fallback', names: settings.fallbackOwners },
    ];
    const unmapped: string[] = [];
    for (const { origin, names } of candidates) {
      const owners = uniqueHandles(names.flatMap((name) => resolveHandles(name, origin)));
      if (owners.length > 0) return { owners, origin, unmapped };
      unmapped.push(...names);
    }
    return { owners: [], origin: 'none', unmapped };
  }

  return {
    findOwners: (node) => remembered(known, node.id, () => search(node)),
    alsoAsked(dataset) {
      if (!settings.askCodeowners) return [];
      // A dbt contract has a SQL file and a YAML file; the later line is the more particular one.
      const [line] = [dataset.file, dataset.contractFile]
        .flatMap((file) => (file && codeowners.lineFor(file)) || [])
        .sort((a, b) => b.number - a.number);
      return uniqueHandles(line?.owners.flatMap((name) => resolveHandles(name, 'codeowners')) ?? []);
    },
  };
}

export function aliasKey(name: string): string {
  return name.normalize().trim().replace(/\s+/g, ' ').toLowerCase();
}
