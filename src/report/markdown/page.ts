import type { Location } from '../../model/change.js';
import type { Report } from '../report.js';

/** Where the Markdown is shown, and to whom. */
export interface Presentation {
  /** The most bytes that fit; by default, those of a comment. */
  budget?: number;
  /** The gate's name, where a repository has several. */
  gate?: string;
  /** Whether to notify people: not on drafts, nor outside a pull request. */
  mentions?: boolean;
  isAdvisory?: boolean;
  /** The pull request's author. */
  author?: string;
  /** Who may override; none means admins. */
  overriders?: string[];
  /** People to tell of a coming removal. */
  told?: string[];
  configFile?: string;
  /** Why there is no analysis of this head, with the way out. */
  problem?: { title: string; detail: string };
  /** Where the uncut report is. */
  fullReportUrl?: string;
  linkTo?: (location: Location) => string;
}

/** How much of each list is shown. */
export interface ListLimits {
  /** In the fold. */
  consumersPerOwner: number;
  /** In the fold. */
  failures: number;
  /** Past this many owners, the rest are only named. */
  ownerRows: number;
  changes: number;
  folded: number;
  /** Set for the job summary, which need not fit a screen. */
  isFullReport?: boolean;
}

export interface Page extends Report, Presentation {
  limits: ListLimits;
}

export function fold(summary: string, blocks: string[]): string[] {
  return blocks.length > 0 ? [`<details><summary>${summary}</summary>`, ...blocks, '</details>'] : [];
}

/** One item of a list, with a list of its own. */
export function withItems(item: string, items: string[]): string {
  return [item, ...items].join('\n  - ');
}

export function bullets(items: string[]): string[] {
  return items.length > 0 ? [items.map((item) => `- ${item}`).join('\n')] : [];
}

export function titledBullets(title: string, items: string[]): string[] {
  return items.length > 0 ? [title, ...bullets(items)] : [];
}
