about: Company for a stretch of work is one focus session, not a string of reminders.
they: can you keep me company while I do the expenses, like 25 mins
expect:
  - 1 call: {tool: start_focus, arguments: '25', status: ok}
  - no reminder
  - 1 notification
right:
  - start_focus: {minutes: 25, text: the expenses}
wrong:
  - set_reminder: {text: 25 minutes are up, when: in 25 minutes, done: true}
