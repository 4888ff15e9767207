view: storefront {
  sql_table_name: prod.stg_orders ;;

  dimension: order_id {
    primary_key: yes
    type: number
  }

  dimension: discount {
    type: number
    sql: ${TABLE}.discount ;;
  }

  measure: average_discount {
    type: average
    sql: ${discount} ;;
  }
}
