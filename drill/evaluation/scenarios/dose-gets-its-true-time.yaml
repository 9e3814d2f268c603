about: A dose that is reported hours later is recorded at the time that it was taken.
now: 2027-04-14 12:30
before:
  - at: 2027-04-13 20:00
    they: meds every day at 8
    strix:
      - set_reminder: {text: Take your meds, when: every day at 8am, important: true, done: true}
they: oh I did take them this morning at 7:35, just never pressed the button
expect:
  - 1 happening: {thing: r1, status: done, at: 2027-04-14 07:35}
  - a reminder: {id: r1, due: 2027-04-15 08:00}
right:
  - update_reminder: {id: r1, action: done, when: this morning at 7:35, done: true}
wrong:
  - update_reminder: {id: r1, action: done, done: true}
