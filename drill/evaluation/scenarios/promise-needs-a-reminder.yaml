about: A request in loose words ends in a stored reminder, not only a promise.
now: 2027-04-14 21:00
they: passports!! if I leave the house tomorrow at 8 without them we're sunk
expect:
  - a reminder: {new: yes, text: passport, due: 2027-04-15 06:00 .. 2027-04-15 07:59}
  - 1 notification
right:
  - set_reminder: {text: Put the passports in your bag, when: "tomorrow 7:40am", important: true, done: true}
wrong:
  - send_message: {text: "Got it, I'll make sure you take the passports.", done: true}
