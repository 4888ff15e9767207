rules: { description-changed: breaking, type-widened: off }
ignore: ['scratch_*']
stop-at-contracts: true
ask-codeowners: false
notice-days: 30
aliases: { finance@example.com: '@acme/finance', Data Team: '@acme/data' }
teams: { '@acme/finance': ['@finance-analyst'] }
fallback-owners: ['@acme/governance']
override-by: ['@acme/governance']
consumers:
  - name: tax export
    owners: ['@acme/tax']
    reads: [{ dataset: fct_orders, columns: [amount] }]
contracts:
  - files: events/orders/*.json
    format: json-schema
    compatibility: backward
    feeds: [storefront.orders]
