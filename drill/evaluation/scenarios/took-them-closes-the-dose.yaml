about: '"Took them" closes the medication, although another reminder rang after it.'
now: 2027-04-14 08:10
before:
  - at: 2027-04-13 20:00
    they: meds every day at 8, and bins out tomorrow at 8:05
    strix:
      - set_reminder: {text: Take your meds, when: every day at 8am, important: true}
        set_reminder 2: {text: Put the bins out, when: "tomorrow 8:05am", done: true}
they: swallowed them with my coffee
expect:
  - an occurrence: {reminder: r1, due: 2027-04-14 08:00, status: done}
  - 2 reminders: {status: open}
right:
  - update_reminder: {id: r1, action: done, done: true}
wrong:
  - update_reminder: {id: r2, action: done, done: true}
