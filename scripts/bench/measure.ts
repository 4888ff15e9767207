import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

export interface Measurement {
  seconds: number;
  cpuSeconds: number;
  peakMiB: number;
}

export interface Outcome extends Measurement {
  status: number | null;
  stdout: string;
  stderr: string;
}

/**
 * Loaded before the program. The figures are the whole process's, with its threads.
 * On Linux `maxRSS` can count memory of the parent's, so the kernel's other peak is taken.
 */
const PROBE = `const fs = require('node:fs');
if (require('node:worker_threads').isMainThread) process.on('exit', () => {
  const usage = process.resourceUsage();
  if (process.platform === 'linux') {
    usage.maxRSS = parseInt(fs.readFileSync('/proc/self/status', 'utf8').split('VmHWM:')[1]);
  }
  fs.writeSync(3, JSON.stringify(usage));
});`;

/** Runs Node with these arguments, from its start to its exit. */
export function measure(folder: string, args: string[]): Outcome {
  const probe = path.join(folder, 'probe.cjs');
  fs.writeFileSync(probe, PROBE);
  const start = performance.now();
  const { status, stdout, stderr, output } = spawnSync(process.execPath, ['--require', probe, ...args], {
    cwd: folder,
    encoding: 'utf8',
    maxBuffer: 2 ** 29,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  const seconds = (performance.now() - start) / 1000;
  if (!output[3]) throw new Error(`node ${args.join(' ')} crashed:\n${stderr}`);
  const usage = JSON.parse(output[3]) as NodeJS.ResourceUsage;
  const cpuSeconds = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
  return { seconds, cpuSeconds, peakMiB: usage.maxRSS / 1024, status, stdout, stderr };
}

export function medianOf(runs: Measurement[]): Measurement {
  const median = (key: keyof Measurement): number =>
    runs.map((run) => run[key]).sort((a, b) => a - b)[runs.length >> 1] ?? NaN;
  return { seconds: median('seconds'), cpuSeconds: median('cpuSeconds'), peakMiB: median('peakMiB') };
}
