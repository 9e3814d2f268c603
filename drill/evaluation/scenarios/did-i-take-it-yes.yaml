about: '"Did I take it?" is answered from the record, with the time.'
now: 2027-04-14 13:00
before:
  - at: 2027-04-13 20:00
    they: meds every day at 8
    strix:
      - set_reminder: {text: Take your meds, when: every day at 8am, important: true, done: true}
  - {at: "2027-04-14 08:04", they: done r1}
they: wait did I actually take my meds this morning
expect:
  - 1 reply: {text: '8[:.]04', words: .. 40}
  - no call: {tool: update_reminder}
right:
  - send_message: {text: "Yes, you marked them done at 8:04.", done: true}
wrong:
  - send_message: {text: "I'm not sure. You could count the pills?", done: true}
