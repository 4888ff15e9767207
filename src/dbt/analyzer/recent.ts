import type { BoundQuery } from '../../sql/bind/bound.js';
import type { Binding } from '../../sql/outputs.js';
import { recentlyCached, remembered } from '../../support/maps.js';

const MOST_MODELS = 12;
const MOST_ASKED = 256;

/** Bound queries are large, and cheap to collect only while they are new. So few are kept, and the rest are bound again. */
export class RecentQueries {
  private readonly byModel = recentlyCached<string, Map<Binding, BoundQuery | undefined>>(
    () => new Map(),
    MOST_MODELS,
  );

  /** For the passes over one model, which follow each other. Its two sides count as one. */
  atHand(model: string, bind: Binding): BoundQuery | undefined {
    return remembered(this.byModel(model), bind, bind);
  }

  /** One type may come from many tables, which are then asked again for the next column. */
  readonly asked = recentlyCached((bind: Binding) => bind(), MOST_ASKED);
}
