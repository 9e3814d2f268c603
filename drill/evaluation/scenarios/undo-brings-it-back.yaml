about: A repeat that was ended by mistake comes back as it was.
before:
  - at: 2027-04-13 20:00
    they: meds every day at 9pm
    strix:
      - set_reminder: {text: Take your meds, when: every day at 9pm, important: true, done: true}
  - {at: "2027-04-14 09:58", they: drop r1}
they: argh no I didn't mean to get rid of that one
expect:
  - 1 reminder: {status: open, repeats: yes, important: yes, due: 2027-04-14 21:00}
right:
  - update_reminder: {action: undo, done: true}
wrong:
  - set_reminder: {text: Take your meds, when: 9pm, done: true}
