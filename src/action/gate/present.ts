import { configFiles } from '../../config/settings.js';
import type { Status } from '../../github/status.js';
import { shorten } from '../../model/text.js';
import { plain } from '../../report/escape.js';
import { describeChecked, headline } from '../../report/headline.js';
import type { Presentation } from '../../report/markdown/page.js';
import { breakingCount } from '../../report/report.js';
import { DEFAULT_NAME } from '../inputs.js';
import { lineLinker, runUrl } from '../links.js';
import type { Assessment } from './assess.js';
import type { ReportSearch } from './find-report.js';

const RERUN =
  'Re-run the latest analyze job, or push to the branch. It cannot run while there are merge conflicts.';
const ABSENCES = {
  'not-yet': {
    title: 'Waiting for the analysis of this commit',
    detail: `It is still running, or did not start, or its report was deleted. ${RERUN}`,
  },
  expired: { title: 'The analysis of this commit has expired', detail: `Its saved report is gone. ${RERUN}` },
  'other-workflow': {
    title: 'The analysis came from another workflow',
    detail:
      "Only one workflow's reports are trusted. Set `analyze-workflow` to the file that runs the analyze step.",
  },
};

function describeProblem(found: ReportSearch): Presentation['problem'] {
  if (!found.saved) return ABSENCES[found.absence];
  return 'error' in found.saved ? { title: 'The analysis failed', detail: found.saved.error } : undefined;
}

export function buildPresentation({ job, pull, found, audience }: Assessment): Presentation {
  const { name, isEnforced, config } = job.options;
  return {
    gate: name === DEFAULT_NAME ? undefined : name,
    mentions: !pull.isDraft,
    isAdvisory: !isEnforced,
    author: pull.author,
    ...audience,
    configFile: configFiles(config)[0],
    problem: describeProblem(found),
    fullReportUrl: found.saved && runUrl(job.api, found.runId),
    urlOf: lineLinker(job.api, found.saved),
  };
}

export function verdictStatus({ job, found, report }: Assessment): Omit<Status, 'url'> {
  const { decision } = report;
  const problem = describeProblem(found);
  const overrider = decision.overrides.at(-1)?.author.slice(1) ?? '';
  if (problem && decision.state === 'passed')
    return toStatus('success', `Not analysed: overridden by ${overrider}`);
  if (problem && found.saved) return toStatus('error', `${problem.title}: ${problem.detail}`);
  if (problem)
    return toStatus('pending', `${problem.title}. If it is not running, re-run the analyze job or push`);
  const title = [headline(report), ...(breakingCount(report) === 0 ? describeChecked(report) : [])].join(
    '. ',
  );
  if (!job.options.isEnforced) return toStatus('success', `Advisory, not enforced: ${title}`);
  if (decision.state === 'passed') return toStatus('success', title);
  return toStatus(decision.state === 'objected' ? 'failure' : 'pending', title);
}

/** GitHub takes 140 characters, and none beyond the basic plane. */
export function toStatus(state: Status['state'], text: string): Omit<Status, 'url'> {
  const line = plain(text).replace(/[\u{10000}-\u{10FFFF}]/gu, '?');
  return { state, description: shorten(line.trim(), 140) };
}
