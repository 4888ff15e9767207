version: 2

sources:
  - name: storefront
    tables:
      - name: orders
