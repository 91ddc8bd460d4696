env:
  BILLING_URL: ${service}
  INVOICES_DB: ${storage}/invoices.db
send: {call: "invoices:reply", args: ["${conversation}", "${text}"]}
tool: issue_invoice
