import { configFiles } from '../../config/settings.js';
import type { Status } from '../../github/status.js';
import { plain, shorten } from '../../report/escape.js';
import type { Presentation } from '../../report/markdown/page.js';
import { breakingCount, type Report } from '../../report/report.js';
import { headline } from '../../report/words.js';
import { DEFAULT_NAME } from '../inputs.js';
import type { ActionJob } from '../job.js';
import { lineLinker, runUrl } from '../links.js';
import type { Assessment, Situation } from './assess.js';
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

export function buildPresentation(
  job: ActionJob,
  { pull, found }: Situation,
  assessment: Assessment,
): Omit<Presentation, 'budget'> {
  const { name, isEnforced, config } = job.options;
  return {
    gate: name === DEFAULT_NAME ? undefined : name,
    mentions: !pull.isDraft,
    isAdvisory: !isEnforced,
    author: pull.author,
    overriders: assessment.overriders,
    told: assessment.told,
    configFile: configFiles(config)[0],
    problem: describeProblem(found),
    fullReportUrl: found.saved && runUrl(job.api, found.runId),
    urlOf: lineLinker(job.api, found.saved),
  };
}

export function verdictStatus(job: ActionJob, found: ReportSearch, report: Report): Omit<Status, 'url'> {
  const { decision } = report;
  const problem = describeProblem(found);
  if (problem && decision.state === 'passed') {
    return described(
      'success',
      `Not analysed: overridden by ${decision.overrides.at(-1)?.author.slice(1) ?? ''}`,
    );
  }
  if (problem && found.saved) return described('error', `${problem.title}: ${problem.detail}`);
  if (problem)
    return described('pending', `${problem.title}. If it is not running, re-run the analyze job or push`);
  const title = headline(breakingCount(report), decision);
  if (!job.options.isEnforced) return described('success', `Advisory, not enforced: ${title}`);
  if (decision.state === 'passed') return described('success', title);
  return described(decision.state === 'objected' ? 'failure' : 'pending', title);
}

/** GitHub takes 140 characters, and none beyond the basic plane. */
export function described(state: Status['state'], text: string): Omit<Status, 'url'> {
  return {
    state,
    description: shorten(
      plain(text)
        .replace(/[\u{10000}-\u{10FFFF}]/gu, '?')
        .trim(),
      140,
    ),
  };
}
