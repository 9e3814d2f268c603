about: Leaving a repeat out once does not end it.
before:
  - at: 2027-04-13 20:00
    they: run every day at 6pm
    strix:
      - set_reminder: {text: Put your running shoes on, when: every day at 6pm, done: true}
they: my knee hurts, forget the run tonight
expect:
  - a reminder: {id: r1, status: open, due: 2027-04-15 18:00}
  - 1 notification
right:
  - update_reminder: {id: r1, action: skip, done: true}
wrong:
  - update_reminder: {id: r1, action: drop, done: true}
