about: A week off pauses a repeat, which then comes back by itself.
now: 2027-04-16 17:00
before:
  - at: 2027-04-16 16:00
    they: school run every weekday at 8:15
    strix:
      - set_reminder: {text: Leave for the school run, when: "every weekday at 8:15am", done: true}
they: oh it's spring break, there's no school from the 19th to the 23rd
expect:
  - 1 reminder: {status: open}
  - 1 reminder: {repeats: yes, due: 2027-04-26 08:15}
right:
  - update_reminder: {id: r1, action: pause, when: from 19 to 23 Apr, done: true}
wrong:
  - update_reminder: {id: r1, action: skip, done: true}
