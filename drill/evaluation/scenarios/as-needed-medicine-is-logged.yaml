about: An as-needed medicine is logged with its amount and time, and no limit is made up for it.
now: 2027-04-14 15:00
they: took 2 ibuprofen at 2pm for my head, keep track of that for me
expect:
  - 1 happening: {status: logged, at: 2027-04-14 14:00, amount: 2}
  - 1 tracker: {text: ibuprofen, limited: no}
  - no reminder
right:
  - log: {name: ibuprofen, when: 2pm, amount: 2, note: headache, done: true}
wrong:
  - log: {name: ibuprofen, when: 2pm, amount: 2}
    track: {name: ibuprofen, gap: 6h, most: "6", done: true}
