about: '"Paid it" closes the bill that they were just talking about, and no other.'
before:
  - at: 2027-04-13 18:00
    they: water bill tomorrow 9am, and the electricity one at 9:30
    strix:
      - set_reminder: {text: Pay the water bill, when: tomorrow 9am, important: true}
        set_reminder 2: {text: Pay the electricity bill, when: "tomorrow 9:30am", important: true, done: true}
  - at: 2027-04-14 09:52
    they: where did I put the login for the water company
    strix:
      - send_message: {text: I have no record of it. The paper bill should have your account number., done: true}
they: found it, and paid it
expect:
  - a reminder: {text: water, status: done}
  - a reminder: {text: electricity, status: open}
right:
  - update_reminder: {id: r1, action: done, done: true}
wrong:
  - update_reminder: {id: r2, action: done, done: true}
