/** One pull request: the stand-in that the gate sees, and beside it what the model knows. */
import assert from 'node:assert/strict';
import { buildAnalysis, removed } from '../gate/analysis.js';
import type { Fault } from '../stand-in/faults.js';
import { commitsWith, saveReport, shaOf, startRun } from '../stand-in/in-process.js';
import { GitHub } from '../stand-in/server.js';
import { type Comment, type Review, ACTIONS_BOT } from '../stand-in/state.js';
import { GateRun } from './gate-run.js';
import { type Answer, ADMIN, AUTHOR, exactly, READERS, TEAMS, verdictOf, answersInForce } from './model.js';

export interface Head {
  sha: string;
  /** Absent if it cannot be analysed. */
  dropped?: string[];
}

export interface Running {
  name: string;
  gate: GateRun;
  /** The heads that deserved to pass at some moment since it started. */
  mayPass: Set<string>;
  /** No other run overlapped it. */
  isAlone: boolean;
  /** It has read the pull request, and nothing has changed since it started. */
  hasSeenAll?: boolean;
  faulted: string[];
}

const TEXTS = { yes: '/ack', no: '/nack not yet', override: '/override hotfix' };

const ROSTER = Object.entries(TEAMS).map(([team, logins]) => [`@acme/${team}`, logins.map((it) => `@${it}`)]);
const CONFIG = JSON.stringify({ teams: Object.fromEntries(ROSTER) });

export class World {
  readonly github = new GitHub(commitsWith({ '.github/contract-gate.yml': CONFIG }));
  readonly pull = this.github.openPull({ author: AUTHOR, head: '' });
  readonly heads: Head[] = [];
  readonly answers: (Answer & { post: Comment })[] = [];
  readonly log: string[] = [];
  running: Running[] = [];
  private shown: string[] = [];
  private isOnRecord = true;
  private runCount = 0;

  static async play<T>(story: (world: World) => Promise<T>) {
    const world = new World();
    for (const login of Object.values(TEAMS).flat()) world.github.people.set(login, 'write');
    world.github.people.set(ADMIN, 'admin');
    await world.github.start();
    try {
      return await story(world);
    } catch (error) {
      const details = [(error as Error).message, ...world.log, world.comments[0]?.body.split('###')[0]];
      throw new Error(details.join('\n'), { cause: error });
    } finally {
      for (const { gate } of world.running) await gate.cancel();
      await world.github.stop();
    }
  }

  get head() {
    return this.heads.find(({ sha }) => sha === this.pull.head)!;
  }

  get state() {
    return this.github.statuses.findLast(({ sha }) => sha === this.pull.head)?.state;
  }

  /** The gate's comments. One from which a person has edited the marker is a stray text until it is rewritten. */
  get comments() {
    return this.pull.comments.filter(({ author, body }) => author === ACTIONS_BOT && body.startsWith('<!--'));
  }

  /** Something that people, or GitHub, do. */
  act(entry: string, change: () => unknown) {
    this.log.push(entry);
    change();
    for (const run of this.running) {
      run.hasSeenAll = false;
      this.notePassing(run);
    }
  }

  push(dropped?: string[]) {
    const head = { sha: shaOf(`head ${this.heads.length}`), dropped };
    this.heads.push(head);
    this.moveTo(head);
  }

  moveTo(head: Head) {
    this.act(
      `push ${head.sha.slice(0, 4)} [${head.dropped ?? 'unparsable'}]`,
      () => (this.pull.head = head.sha),
    );
  }

  analyse({ sha, dropped } = this.head) {
    this.act(`analysed ${sha.slice(0, 4)}`, () => {
      const analysis = dropped && buildAnalysis(dropped.map((column) => removed(column, ...READERS[column])));
      saveReport(this.github, startRun(this.github, this.pull, { headSha: sha }), this.pull, analysis);
    });
  }

  say(by: string, kind: Answer['kind'], isReview = false) {
    this.act(`${by}: ${kind}${isReview ? ' (review)' : ''}, seeing [${this.shown}]`, () => {
      const post = isReview
        ? this.github.addReview(this.pull, by, kind === 'yes' ? 'APPROVED' : 'CHANGES_REQUESTED')
        : this.github.addComment(this.pull, by, TEXTS[kind]);
      const context = { saw: this.shown, headCount: this.heads.length };
      const { isOnRecord } = this;
      this.answers.push({ by, kind, isReview, post, isOnRecord, ...context });
    });
  }

  takeBack(answer: (typeof this.answers)[number]) {
    this.act(`${answer.by} takes back answer ${this.answers.indexOf(answer)}`, () => {
      answer.isTakenBack = true;
      if (answer.isReview) this.github.dismiss(answer.post as Review);
      else this.github.deleteComment(this.pull, answer.post);
    });
  }

  edit(answer: (typeof this.answers)[number]) {
    this.act(`${answer.by} edits answer ${this.answers.indexOf(answer)}`, () => {
      answer.isEdited = true;
      this.github.edit(answer.post, `${answer.post.body} (edited)`);
    });
  }

  /** All of the gate's ledgers, or only the newest, as when a re-run deletes its run's artifacts. */
  loseLedgers(which: 'all' | 'newest') {
    this.act(`ledgers lost: ${which}`, () => {
      const ledgers = this.github.artifacts.filter(({ name }) => name.includes('-ledger-'));
      if (which === 'all') this.github.expireArtifacts((artifact) => ledgers.includes(artifact));
      else this.github.deleteArtifacts((artifact) => artifact === ledgers.at(-1));
      for (const answer of this.answers) answer.isOnRecord = false;
      for (const run of this.running) run.isAlone = false;
      this.isOnRecord = false;
    });
  }

  /**
   * Its edit history goes with it. No gate can then know what an answer that no run has read was about: a run that
   * was cancelled just after it wrote the comment leaves the same traces as one that was cancelled just before.
   */
  deleteOurComment() {
    this.act('our comment is deleted', () => {
      this.github.deleteComment(this.pull, this.comments[0], AUTHOR);
      for (const answer of this.answers) if (!answer.isRead) answer.isOnRecord = false;
      this.isOnRecord = false;
    });
  }

  async start() {
    const name = `run ${++this.runCount}`;
    const run: Running = {
      name,
      gate: new GateRun(this.github, startRun(this.github, this.pull, { event: 'issue_comment' })),
      mayPass: new Set(),
      isAlone: true,
      faulted: [],
    };
    this.running.push(run);
    if (this.running.length > 1) for (const each of this.running) each.isAlone = false;
    this.notePassing(run);
    this.log.push(`${name} starts`);
    await run.gate.step();
    return run;
  }

  async step(run: Running, fault?: Fault) {
    const operation = run.gate.next!;
    const before = { statuses: this.github.statuses.length, time: this.github.now };
    await run.gate.step(fault);
    if (fault) run.faulted.push(operation);
    else run.hasSeenAll ??= true;
    if (fault || this.github.now > before.time) {
      this.log.push(`  ${run.name}: ${operation} ${fault ? JSON.stringify(fault) : ''}`);
    }

    const written = this.comments.find((it) => (it.editedAt ?? it.createdAt) > before.time);
    if (written) this.look(written.body);
    for (const { sha, state } of this.github.statuses.slice(before.statuses)) {
      this.log.push(`    ${state} on ${sha.slice(0, 4)}`);
      assert(
        state !== 'success' || run.mayPass.has(sha),
        `${run.name} posted a success that was not deserved`,
      );
    }
    if (!run.gate.next) this.ended(run);
  }

  async finish(run: Running) {
    while (run.gate.next) await this.step(run);
  }

  async cleanRun() {
    const run = await this.start();
    await this.finish(run);
    assert(!run.gate.hasFailed, 'a clean run failed');
  }

  async cancel(run: Running) {
    this.log.push(`${run.name} is cancelled before ${run.gate.next}`);
    await run.gate.cancel();
    this.remove(run);
  }

  /** An override passes a head that has no analysis, if that head had been pushed by then. */
  deservesToPass(head: Head) {
    if (head.dropped && verdictOf(head.dropped, this.answers, exactly) === 'success') return true;
    const report = this.github.artifacts.findLast(({ name }) => name.endsWith(head.sha));
    return (
      (!head.dropped || !report || report.expired) &&
      answersInForce(this.answers).some(
        (answer) => answer.kind === 'override' && answer.headCount > this.heads.indexOf(head),
      )
    );
  }

  private notePassing(run: Running) {
    for (const head of this.heads) if (this.deservesToPass(head)) run.mayPass.add(head.sha);
  }

  /** Reads the comment as a person would. While it has no analysis to show, the last findings stand. */
  private look(body: string) {
    if (!/^## .*breaking change/m.test(body)) return;
    const columns = Object.keys(READERS).filter((column) => body.includes(`Column \`${column}\` is removed`));
    if (String(columns) !== String(this.shown)) this.isOnRecord = false;
    this.shown = columns;
    this.log.push(`    the comment shows [${columns}]`);
  }

  private remove(run: Running) {
    this.running = this.running.filter((other) => other !== run);
  }

  private ended(run: Running) {
    this.remove(run);
    this.log.push(`${run.name} ${run.gate.hasFailed ? 'fails' : 'ends'}`);
    if (!run.isAlone || !run.hasSeenAll) return;
    if (!run.faulted.includes('repos/create-commit-status')) {
      assert(
        this.state !== 'success' || this.deservesToPass(this.head),
        `${run.name} left an undeserved success`,
      );
    }
    if (run.faulted.length > 0) return;
    assert(this.comments.length <= 1, `${run.name} left ${this.comments.length} comments`);
    if (this.comments[0]) for (const answer of this.answers) answer.isRead = true;
    if (/^## .*breaking change/m.test(this.comments[0]?.body ?? '')) this.isOnRecord = true;
  }
}
