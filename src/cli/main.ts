#!/usr/bin/env node
import { run } from './run.js';

// A reader such as `head` may stop listening; that is no fault, and must not change the exit code.
process.stdout.on('error', () => undefined);
process.exitCode = await run(process.argv.slice(2));
