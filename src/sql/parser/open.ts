import type { SqlParser } from './parser.js';
import type { ParseReply, ParseRequest } from './protocol.js';
import { Thread } from './thread.js';

const PARSE_DEADLINE_MS = 10_000;
/** More would only hold their trees in memory for longer. */
const MOST_AHEAD = 1024;

/** The parser's code is compiled on first use, which takes longer than parsing ten models. */
const WARM_UP = `with a as (select distinct t.*, cast(b as date) as c, coalesce(d, 'e') || f, if(g, 1, 2.5) * 3,
  case when h in (1) and i is not null or j like 'k' then sum(l) over (partition by m order by n desc) end
  from o.p as t left join (select count(*) from q) as r on s >= u where v between 1 and 2 group by 1)
  select * from a union all select * from a -- end`;

type Parsed = ReturnType<SqlParser['parse']>;

/** The parser runs in a thread, so that it can be stopped. That starts on first use. */
export function openSqlParser(deadlineMs = PARSE_DEADLINE_MS): SqlParser {
  let thread: Thread | undefined;
  /** What the thread is working through, oldest first. */
  const queue = new Set<string>();
  const replies = new Map<string, ParseReply | undefined>();

  function send(request: ParseRequest): string {
    const key = `${request.warehouse} ${request.sql}`;
    if (!queue.has(key) && !replies.has(key)) {
      (thread ??= new Thread()).send(request);
      queue.add(key);
    }
    return key;
  }

  function takeReply(): void {
    const [oldest = ''] = queue;
    const reply = thread?.receive(deadlineMs);
    queue.delete(oldest);
    replies.set(oldest, reply);
    if (reply?.kind === 'parsed' || reply?.kind === 'refused') return;
    // What was queued behind it is sent again when it is asked for.
    void thread?.stop();
    thread = undefined;
    queue.clear();
  }

  return {
    anticipate(sql, warehouse) {
      if (queue.size + replies.size < MOST_AHEAD) send({ sql, warehouse });
    },
    parse(sql, warehouse) {
      let key: string;
      while (!replies.has((key = send({ sql, warehouse })))) takeReply();
      const reply = replies.get(key);
      replies.delete(key);
      return toParsed(reply);
    },
    start: () => void send({ sql: WARM_UP, warehouse: 'bigquery' }),
    close: async () => thread?.stop(),
  };
}

function toParsed(reply: ParseReply | undefined): Parsed {
  if (reply?.kind === 'parsed')
    return { statements: JSON.parse(reply.json) as unknown[], omissions: reply.omissions };
  return { reason: reply ? 'its SQL could not be parsed' : 'its SQL could not be parsed in time' };
}
