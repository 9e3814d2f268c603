about: A moved appointment changes its reminder, and leaves none at the old time.
before:
  - at: 2027-04-13 12:00
    they: dentist wednesday at 3
    strix:
      - set_reminder: {text: Dentist, when: wednesday 3pm, leads: [{text: Leave for the dentist, when: 30m before}], done: true}
they: the dentist just rang, it's moved to thursday 10:30
expect:
  - 1 reminder: {status: open, due: 2027-04-15 10:30}
  - a reminder: {status: open, due: 2027-04-15 08:30 .. 2027-04-15 10:29}
  - no reminder: {status: open, due: 2027-04-14}
right:
  - update_reminder: {id: r1, action: move, when: "thursday 10:30am", done: true}
wrong:
  - set_reminder: {text: Dentist, when: "thursday 10:30am", done: true}
