/** The moments that a random history seldom hits: one story each, cut short at every request in turn. */
import { expect, test } from '@jest/globals';
import { World } from './world.js';

async function pushAndRun(world: World, dropped: string[]) {
  world.push(dropped);
  world.analyse();
  await world.cleanRun();
}

/** Plays the story with `interrupted` cancelled before its first write, then its second, and so on. */
async function atEveryWrite(
  story: (world: World, interrupted: (dropped: string[]) => Promise<void>) => Promise<void>,
) {
  for (let writes = 0, hasEnded = false; !hasEnded; writes++) {
    await World.play((world) =>
      story(world, async (dropped) => {
        world.push(dropped);
        world.analyse();
        const run = await world.start();
        // Each write ticks the clock.
        const until = world.github.now + writes;
        while (run.gate.next && world.github.now < until) await world.step(run);
        hasEnded = !run.gate.next;
        await world.cancel(run);
      }),
    );
  }
}

const shows = (world: World, column: string) => world.comments[0]?.body.includes(column);

test('an answer to what a cancelled run had shown counts, and so do earlier ones', () =>
  atEveryWrite(async (world, interrupted) => {
    await pushAndRun(world, ['order_total']);
    world.say('finance-analyst', 'yes');
    await interrupted(['order_total', 'promo_code']);
    const wasShown = shows(world, 'promo_code');
    world.say('marketing-analyst', 'yes');
    await world.cleanRun();

    expect(world.state).toBe(wasShown ? 'success' : 'pending');
  }));

test('an approval of what a cancelled run had withdrawn does not cover its return', () =>
  atEveryWrite(async (world, interrupted) => {
    await pushAndRun(world, ['order_total']);
    await interrupted([]);
    const wasShown = shows(world, 'order_total');
    world.say('finance-analyst', 'yes', true);
    await pushAndRun(world, ['order_total']);

    expect(world.state).toBe(wasShown ? 'success' : 'pending');
  }));

test('when the ledger is lost, a yes is asked for again, saying why', () =>
  World.play(async (world) => {
    await pushAndRun(world, ['order_total']);
    world.say('finance-analyst', 'yes');
    await world.cleanRun();
    world.loseLedgers('all');
    await pushAndRun(world, ['order_total']);

    expect(world.state).toBe('pending');
    expect(world.comments[0].body).toMatch(/finance-analyst.*expired or been deleted/);
  }));

test("when the ledger is lost, an objection still outweighs a teammate's yes", () =>
  World.play(async (world) => {
    await pushAndRun(world, ['order_total']);
    world.say('finance-lead', 'no');
    await world.cleanRun();
    world.loseLedgers('all');
    await pushAndRun(world, ['order_total']);
    world.say('finance-analyst', 'yes');
    await world.cleanRun();

    expect(world.state).toBe('failure');
  }));

test('so does one made while the ledger is lost and the new head awaits its analysis', () =>
  World.play(async (world) => {
    await pushAndRun(world, ['order_total']);
    world.loseLedgers('all');
    world.push(['order_total']);
    await world.cleanRun();
    world.say('finance-lead', 'no');
    world.analyse();
    await world.cleanRun();

    expect(world.state).toBe('failure');
  }));

test('a status that waited for the analysis, with no comment, is no gap in the ledger', () =>
  World.play(async (world) => {
    world.push(['order_total']);
    await world.cleanRun();
    world.say('repo-admin', 'override');
    await world.cleanRun();
    world.analyse();
    await world.cleanRun();

    expect(world.state).toBe('pending');
    expect(world.comments[0].body).toMatch(/repo-admin.*came before/);
  }));

test('an objection that had lapsed on the record is not revived by a later gap in it', () =>
  atEveryWrite(async (world, interrupted) => {
    await pushAndRun(world, ['order_total']);
    world.say('finance-lead', 'no');
    await pushAndRun(world, ['customer_id']);
    await interrupted(['discount']);
    await world.cleanRun();

    expect(world.state).toBe('pending');
  }));
