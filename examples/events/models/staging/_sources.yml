sources:
  - name: checkout
    tables:
      - name: order_placed
        identifier: kafka_orders
        description: The OrderPlaced topic, as the loader lands it, with its fields in snake case.
