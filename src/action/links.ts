import type { Location } from '../model/change.js';
import { repositoryUrl, type Api } from '../github/api.js';
import type { SavedReport } from './store/report.js';

export function runUrl(api: Api, runId: number): string {
  return `${repositoryUrl(api)}/actions/runs/${runId}`;
}

/** Lines were counted in the checkout, so that is the commit to link to. */
export function lineLinker(
  api: Api,
  saved: SavedReport | undefined,
): ((location: Location) => string) | undefined {
  if (!saved || 'error' in saved) return undefined;
  return ({ file, line, side }) => {
    const commit = side === 'base' ? saved.baseCommit : saved.checkoutCommit;
    const parts = file.split('/').filter((part) => part !== '..');
    const path = parts.map((part) => encodeURIComponent(Buffer.from(part).toString())).join('/');
    return `${repositoryUrl(api)}/blob/${commit}/${path}${line ? `#L${line}` : ''}`;
  };
}
