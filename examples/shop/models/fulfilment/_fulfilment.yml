version: 2

models:
  - name: orders_to_ship
    description: Paid orders that have not left the warehouse.

exposures:
  - name: packing_screen
    label: Packing screen
    type: application
    owner:
      name: '@acme/fulfilment'
    depends_on:
      - ref('orders_to_ship')
