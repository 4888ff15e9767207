contracts:
  - files: events/*.avsc
    feeds: [checkout.order_placed]
    samples: samples/*.jsonl
