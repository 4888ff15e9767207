version: 2

models:
  - name: promo_results
    description: What each promotion sold and what it cost.

exposures:
  - name: campaign_dashboard
    label: Campaign dashboard
    type: dashboard
    url: https://bi.example.com/dashboards/campaigns
    owner:
      email: growth@example.com
    depends_on:
      - ref('promo_results')
