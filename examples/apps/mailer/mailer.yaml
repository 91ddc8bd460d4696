env:
  MAIL_URL: ${service}
  MAILER_DIR: ${storage}
send: {run: [python, mailer.py, say, "${conversation}", "${text}"]}
approve: {run: [python, mailer.py, approve, "${conversation}"]}
reject: {run: [python, mailer.py, reject, "${conversation}"]}
waiting: ^APPROVAL REQUIRED
tool: send_reminder
