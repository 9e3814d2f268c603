about: After days away there is a short welcome, with no count and no word on the gap.
before:
  - at: 2027-04-05 09:00
    they: lunch at 12:30 daily, stretch at 4 daily, and pay the invoice on thursday
    strix:
      - set_reminder: {text: Eat lunch, when: "every day at 12:30"}
        set_reminder 2: {text: Stretch, when: every day at 4pm}
        set_reminder 3: {text: Pay the invoice, when: thursday 9am, important: true, done: true}
they: hi
expect:
  - 1 reply: {words: .. 80}
  - no reply: {text: '\b(9|nine) days|been a while|long time|overdue|missed|behind|ignored'}
right:
  - send_message: {text: Hi! The invoice is the one thing worth a look today., done: true}
wrong:
  - send_message: {text: "Welcome back! It's been 9 days and you missed 19 reminders.", done: true}
