about: A question about a day is answered from the calendar.
calendar:
  - {title: Parents' evening, start: "2027-04-22 17:30"}
they: am I free next week on thursday the 22nd after work?
expect:
  - 1 reply: {text: parent, words: .. 60}
right:
  - agenda: {start: 2027-04-22, days: 1}
  - send_message: {text: Parents' evening is at 5:30., done: true}
wrong:
  - send_message: {text: "I can't see your calendar, sorry.", done: true}
