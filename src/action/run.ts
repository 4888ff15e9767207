import * as core from '@actions/core';
import { context } from '@actions/github';
import { connect } from '../github/api.js';
import { uploadArtifact } from '../github/upload.js';
import { explain } from '../support/error.js';
import { endIfInterrupted } from '../support/interrupt.js';
import { plain } from '../report/escape.js';
import { toVerdict } from '../report/report.js';
import { annotate } from './annotations.js';
import { canAnalyze, findTargets, type GateTarget } from './event.js';
import { runGate } from './gate/step.js';
import { readInputs, type Inputs } from './inputs.js';
import type { ActionJob } from './job.js';
import { lineLinker } from './links.js';
import { showError, showOutcome } from './outputs.js';

const ERROR = 2;

/** Gives the exit code. Waiting for owners is no failure: the status holds the merge, not the job. */
export async function run(): Promise<number> {
  try {
    const inputs = readInputs();
    const job = createJob(inputs);
    const targets = await findTargets(job.event, job.api);
    if (targets.length === 0)
      core.info('This event belongs to no open pull request, so there is nothing to do.');
    let code = 0;
    for (const target of targets) code = Math.max(code, await runSteps(job, target, inputs));
    return code;
  } catch (error) {
    endIfInterrupted(error);
    await showError(explain(error));
    return ERROR;
  }
}

async function runSteps(job: ActionJob, target: GateTarget, { mode, token }: Inputs): Promise<number> {
  // Most runs only answer a comment, and need not load the engine.
  const step = mode !== 'gate' && canAnalyze(job.event) ? await import('./analyze/step.js') : undefined;
  const { saved, report, uploadError } = (await step?.runAnalyze(job, target, token)) ?? {};
  if (report) annotate(report.analysis);
  const errors = [saved && 'error' in saved ? saved.error : [], uploadError ?? []].flat();
  for (const error of errors) await showError(error);

  if (mode !== 'analyze') {
    const outcome = await runGate(job, target, saved);
    if (outcome) await showOutcome(outcome);
    else core.info('The pull request is closed, so there is nothing to do.');
    if (outcome?.jobError) {
      await showError(outcome.jobError, outcome.verdict);
      return ERROR;
    }
  } else if (report && !uploadError) {
    await showOutcome({
      verdict: toVerdict(report),
      report,
      presentation: { linkTo: lineLinker(job.api, saved) },
    });
  } else if (!saved) core.info('There is nothing to analyze on this event.');
  return errors.length > 0 ? ERROR : 0;
}

function createJob(inputs: Inputs): ActionJob {
  const { apiUrl, graphqlUrl, serverUrl, repo, eventName, payload, runId } = context;
  const endpoints = { apiUrl, graphqlUrl, serverUrl, repo };
  return {
    api: connect(inputs.token, endpoints),
    orgApi: inputs.orgToken ? connect(inputs.orgToken, endpoints) : undefined,
    event: {
      name: eventName,
      payload,
      runId,
      workflow: (process.env.GITHUB_WORKFLOW_REF ?? '').replace(/@.*/, ''),
    },
    options: inputs,
    upload: uploadArtifact,
    warn: (message) => core.warning(plain(message)),
  };
}
