about: A refill is added to what is left, and is neither a new count nor a dose.
now: 2027-04-14 17:00
before:
  - at: 2027-04-13 20:00
    they: sertraline every day at 8, I have 5 left
    strix:
      - set_reminder: {text: Take your sertraline, when: every day at 8am, important: true}
      - track: {name: sertraline, reminder: r1, stock: "5", done: true}
  - {at: "2027-04-14 08:04", they: done r1}
they: picked up my prescription, box of 28
expect:
  - 1 tracker: {stock: 32}
  - 1 happening: {status: logged}
right:
  - track: {name: sertraline, add: "28", done: true}
wrong:
  - track: {name: sertraline, stock: "28", done: true}
